#include "core/graph/program.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>
#include <utility>

#include "core/graph/node.h"

namespace gpuvec {
namespace {

// A value is the index of the instruction that makes it.
using Value = int;
constexpr Value none = -1;
using Values = std::array<Value, max_operands>;
constexpr Values no_values = {none, none, none, none};

class Lowering {
 public:
  Lowering(NodePtr& obstacle, const std::vector<Kept>& wanted)
      : obstacle_(obstacle), wanted_(wanted) {}

  std::optional<Program> run(const NodePtr& root) {
    const Value result = value_of(root, none);
    if (!fits()) return std::nullopt;
    // The result is not the last value if a gather's positions needed it too.
    const bool keeps_root = !program_.kept.empty() && program_.kept.back().node == root;
    if (!keeps_root) program_.code.resize(result + 1);
    program_.scatters = root->kind() == Node::Kind::scatter;
    return finish(*root);
  }

  std::optional<Program> run_terms(const std::vector<NodePtr>& roots) {
    std::vector<Value> results(roots.size());
    std::transform(roots.begin(), roots.end(), results.begin(),
                   [&](const NodePtr& root) { return value_of(root, none); });
    for (const Value result : results)
      emit({kind_of(Step::term, Type::f64), Op{}, 0, no_site, {}}, {result, none, none, none});
    program_.terms = static_cast<int>(roots.size());
    return fits() ? finish(*roots[0]) : std::nullopt;
  }

 private:
  std::optional<Program> finish(const Node& root) {
    if (!assign_registers()) return std::nullopt;
    program_.result = root.type();
    program_.length = root.length();
    return std::move(program_);
  }

  struct Known {
    const Node* node;
    Value at;
    Value value;
  };

  using Division = std::tuple<Op, Value, i64>;

  bool fits() const {
    return !obstacle_ && program_.code.size() <= max_instructions &&
           program_.arguments.size() <= max_argument_words &&
           program_.sites.size() <= max_warning_sites;
  }

  // The node's element at the position `at`, or at the current position if that is `none`.
  // Passing `at` down is what fuses a gather with the expression beneath it.
  Value value_of(const NodePtr& node, Value at) {
    if (!fits()) return 0;
    if (node->kind() == Node::Kind::constant) at = none;
    for (const Known& known : known_) {
      if (known.node == node.get() && known.at == at) return known.value;
    }
    const Value value = translate(node, at);
    known_.push_back({node.get(), at, value});
    if (at == none && node->kind() == Node::Kind::apply) keep_if_wanted(node, value);
    return value;
  }

  void keep_if_wanted(const NodePtr& node, Value value) {
    for (const Kept& kept : wanted_) {
      if (kept.node != node) continue;
      write(kept.copy->data(), node->type(), position(), value);
      program_.kept.push_back(kept);
    }
  }

  Value translate(const NodePtr& node, Value at) {
    switch (node->kind()) {
      case Node::Kind::stored:
        return read(node, at);
      case Node::Kind::constant:
        return emit(
            with_argument(Step::constant, node->type(), node->constant(), size_of(node->type())));
      case Node::Kind::position:
        return at != none ? at : position();
      case Node::Kind::gather:
        return value_of(node->inputs()[0], value_of(node->inputs()[1], at));
      case Node::Kind::search:
        return search(*node, at);
      case Node::Kind::scatter:
        return write(*node);
      case Node::Kind::apply:
        return is_coordinate(*node) ? coordinate(*node, at) : compute(*node, at);
      case Node::Kind::marked:
      case Node::Kind::superseded:
        break;
    }
    obstacle_ = node;
    return 0;
  }

  Value position() {
    if (position_ == none)
      position_ = emit({kind_of(Step::position, Type::i64), Op{}, 0, no_site, {}});
    return position_;
  }

  static bool is_coordinate(const Node& node) {
    return (node.op() == Op::wrap || node.op() == Op::quotient) &&
           node.inputs()[1]->kind() == Node::Kind::constant;
  }

  // Blocks of one shape, as in a stencil, divide the position alike, and no compiler could tell.
  Value coordinate(const Node& node, Value at) {
    const Division wanted = {node.op(), value_of(node.inputs()[0], at),
                             read_as<i64>(node.inputs()[1]->constant())};
    for (const auto& [division, value] : divisions_) {
      if (division == wanted) return value;
    }
    const Value value = compute(node, at);
    divisions_.emplace_back(wanted, value);
    return value;
  }

  Value search(const Node& node, Value at) {
    const Value target = value_of(node.inputs()[1], at);
    const NodePtr& table = node.inputs()[0];
    program_.sources.push_back(table);
    program_.cost += info_of(Op::search).cost;
    const auto word = [&](i64 value) {
      return emit(with_argument(Step::constant, Type::i64, &value, sizeof(value)));
    };
    const Values reads = {word(bit_cast<i64>(table->data())), word(table->length()), target, none};
    return emit({kind_of(Step::apply, Type::f64), Op::search, 0, no_site, {}}, reads);
  }

  Value write(const Node& node) {
    const Value value = value_of(node.inputs()[0], none);
    return write(read_as<void*>(node.constant()), node.type(), value_of(node.inputs()[1], none),
                 value);
  }

  Value write(const void* array, Type type, Value position, Value value) {
    program_.cost += read_cost;
    return emit(with_argument(Step::scatter, type, static_cast<const void*>(&array), sizeof(array)),
                {none, position, value, none});
  }

  Value read(const NodePtr& node, Value at) {
    program_.sources.push_back(node);
    program_.cost += read_cost;
    const void* address = node->data();
    return emit(with_argument(at == none ? Step::load : Step::gather, node->type(),
                              static_cast<const void*>(&address), sizeof(address)),
                {none, at, none, none});
  }

  Value compute(const Node& node, Value at) {
    // The deepest input goes first, so that a chain needs few registers whichever way it leans.
    const Node::Inputs& inputs = node.inputs();
    Values reads = no_values;
    const auto deepest = static_cast<std::size_t>(&node.deepest_input() - inputs.data());
    reads[deepest] = value_of(inputs[deepest], at);
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (k != deepest && inputs[k]) reads[k] = value_of(inputs[k], at);
    }
    u8 site = no_site;
    if (node.site()) {
      site = static_cast<u8>(program_.sites.size());
      program_.sites.push_back(node.site());
    }
    program_.cost += info_of(node.op()).cost;
    return emit({kind_of(Step::apply, node.op_type()), node.op(), 0, site, {}}, reads);
  }

  Instruction with_argument(Step step, Type type, const void* bytes, std::size_t count) {
    const std::size_t slot = program_.arguments.size();
    program_.arguments.resize(slot + (count + sizeof(u64) - 1) / sizeof(u64));
    std::memcpy(&program_.arguments[slot], bytes, count);
    return {kind_of(step, type), Op{}, 0, no_site, {static_cast<u8>(slot)}};
  }

  Value emit(const Instruction& instruction, const Values& reads = no_values) {
    program_.code.push_back(instruction);
    reads_.push_back(reads);
    return static_cast<Value>(program_.code.size()) - 1;
  }

  bool assign_registers() {
    std::vector<Instruction>& code = program_.code;
    std::vector<std::size_t> last_read(code.size());
    for (std::size_t line = 0; line < code.size(); ++line) {
      for (const Value value : reads_[line]) {
        if (value != none) last_read[value] = line;
      }
    }
    u64 busy = 0;
    for (std::size_t line = 0; line < code.size(); ++line) {
      const int target = __builtin_ctzll(~busy);
      if (target >= max_registers) return false;
      program_.registers = std::max(program_.registers, target + 1);
      code[line].target = static_cast<u8>(target);
      if (code[line].step() != Step::scatter) busy |= u64{1} << target;
      for (std::size_t k = 0; k < max_operands; ++k) {
        const Value value = reads_[line][k];
        if (value == none) continue;
        code[line].operands[k] = code[value].target;
        const bool is_result = code[line].step() == Step::term;
        if (last_read[value] == line && !is_result) busy &= ~(u64{1} << code[value].target);
      }
    }
    return true;
  }

  NodePtr& obstacle_;
  const std::vector<Kept>& wanted_;
  Program program_;
  std::vector<Values> reads_;
  std::vector<Known> known_;
  std::vector<std::pair<Division, Value>> divisions_;
  Value position_ = none;
};

}  // namespace

std::optional<Program> lower(const NodePtr& root, NodePtr& obstacle,
                             const std::vector<Kept>& wanted) {
  return Lowering(obstacle, wanted).run(root);
}

std::optional<Program> lower_terms(const std::vector<NodePtr>& roots,
                                   const std::vector<Kept>& wanted) {
  NodePtr obstacle;
  return Lowering(obstacle, wanted).run_terms(roots);
}

}  // namespace gpuvec
