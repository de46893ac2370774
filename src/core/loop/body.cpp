#include "core/loop/body.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/runtime/error.h"

namespace gpuvec {
namespace {

using Kind = LoopLine::Kind;
using Role = LoopRegister::Role;
using Operand = StepInfo::Operand;

template <class T>
Operand operand_for(Tag<T> /*tag*/) {
  return {type_of<T>, false, false};
}
template <class T>
Operand operand_for(Tag<View<T>> /*tag*/) {
  return {type_of<T>, true, false};
}
Operand operand_for(Tag<DrawStream&> /*tag*/) { return {Type::i32, false, true}; }

template <class Result, class... Operands>
StepInfo describe(std::string_view name, Result (* /*step*/)(Operands...)) {
  return {name, type_of<Result>, {operand_for(Tag<Operands>{})...}};
}

void require(bool condition, const char* what) {
  if (!condition)
    throw Error(Fault::internal_error, std::string("A compiled loop has ") + what + ".");
}

struct Expected {
  std::optional<Type> result;
  std::vector<Operand> operands;
};

Operand number(Type type) { return {type, false, false}; }

Expected expected_by(const LoopLine& line) {
  const Operand whole = number(Type::i32);
  const Operand real = number(Type::f64);
  const Operand array = {line.type, true, false};
  switch (line.kind) {
    case Kind::move:
      return {line.type, {number(line.type)}};
    case Kind::apply: {
      const std::optional<Signature> found = signature_of(static_cast<Op>(line.index), line.type);
      require(found && !is_single(line.type), "an operation that does not exist");
      const Signature signature = found.value_or(Signature{});
      Expected expected = {signature.result, {}};
      for (int k = 0; k < signature.arity; ++k)
        expected.operands.push_back(number(signature.operands[k]));
      return expected;
    }
    case Kind::step:
      return {all_steps().at(line.index).result, all_steps().at(line.index).operands};
    case Kind::load:
      return {line.type, {array, whole}};
    case Kind::store:
      return {{}, {array, whole, number(line.type)}};
    case Kind::reserve:
      return {{}, {array, whole}};
    case Kind::jump_unless:
    case Kind::require:
    case Kind::warn:
      return {{}, {whole}};
    case Kind::draw:
      return {Type::f64, {whole, real, real}};
    case Kind::record:
      return {{}, {whole, real}};
    default:
      return {};
  }
}

void check_line(const LoopBody& body, const LoopLine& line) {
  const Expected expected = expected_by(line);
  require(line.operands.size() == expected.operands.size(), "a line with too few or many operands");
  for (std::size_t k = 0; k < line.operands.size(); ++k) {
    const LoopRegister& given = body.registers.at(line.operands[k]);
    const Operand& wanted = expected.operands[k];
    require(given.type == wanted.type && given.is_array() == wanted.is_array &&
                (given.role == Role::stream) == wanted.is_stream,
            "an operand of the wrong type");
  }
  if (!expected.result) return;
  const LoopRegister& target = body.registers.at(line.target);
  require(target.role == Role::variable && target.type == *expected.result,
          "a result of the wrong type");
}

// The first and the last line of something.
struct Span {
  int first = 1 << 30, last = -1;

  void include(int line) { *this = {std::min(first, line), std::max(last, line)}; }
  bool has(int line) const { return first <= line && line <= last; }
};

// A variable may be alive from its first mention to its last, and throughout any loop that it
// enters from outside.
std::vector<Span> spans_of_registers(const LoopBody& body) {
  std::vector<Span> spans(body.registers.size());
  std::vector<Span> loops;
  for (int k = 0; k < static_cast<int>(body.lines.size()); ++k) {
    const LoopLine& line = body.lines[k];
    if (line.target >= 0) spans[line.target].include(k);
    for (const int operand : line.operands) spans[operand].include(k);
    if (line.kind != Kind::jump && line.kind != Kind::jump_unless) continue;
    const auto destination = static_cast<int>(body.labels.at(line.index));
    if (destination < k) loops.push_back({destination, k});
  }
  for (Span& span : spans) {
    for (const Span& loop : loops) {
      if (span.first < loop.first && loop.has(span.last)) span.include(loop.last);
    }
  }
  return spans;
}

void find_alive(LoopBody& body) {
  const std::vector<Span> spans = spans_of_registers(body);
  for (int k = 0; k < static_cast<int>(body.lines.size()); ++k) {
    if (body.lines[k].kind != Kind::turn) continue;
    std::vector<int>& alive = body.alive[k];
    for (int r = 0; r < static_cast<int>(spans.size()); ++r) {
      if (body.registers[r].role == Role::variable && spans[r].has(k)) alive.push_back(r);
    }
  }
}

}  // namespace

void LoopBody::finish() {
  for (std::size_t r = 0; r < registers.size(); ++r) {
    if (!registers[r].has_slot()) continue;
    registers[r].slot = static_cast<int>(slots.size());
    slots.push_back(static_cast<int>(r));
  }
  require(slots.size() <= max_slots, "too many arguments");
  for (std::size_t k = 0; k < lines.size(); ++k) {
    check_line(*this, lines[k]);
    if (lines[k].kind != Kind::label) continue;
    labels.resize(std::max<std::size_t>(labels.size(), lines[k].index + 1));
    labels[lines[k].index] = k;
  }
  find_alive(*this);
}

std::size_t LoopBody::held_bytes() const {
  std::size_t most = 0;
  for (const auto& pause : alive) most = std::max(most, pause.second.size());
  // One more holds the site that has warned.
  return (LoopThread::place_slots + 1 + most) * sizeof(Slot);
}

const std::vector<StepInfo>& all_steps() {
#define GPUVEC_ROW(name) describe(#name, steps::name),
  static const std::vector<StepInfo> table = {GPUVEC_STEPS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return table;
}

std::optional<int> find_step(std::string_view name) {
  const std::vector<StepInfo>& table = all_steps();
  const auto found = std::find_if(table.begin(), table.end(),
                                  [name](const StepInfo& step) { return step.name == name; });
  return found != table.end() ? std::optional(static_cast<int>(found - table.begin()))
                              : std::nullopt;
}

std::optional<Op> find_op_named(std::string_view name) {
#define GPUVEC_ROW(name, ...) {#name, Op::name},
  static const std::map<std::string_view, Op> table = {GPUVEC_OPERATIONS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  const auto found = table.find(name);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace gpuvec
