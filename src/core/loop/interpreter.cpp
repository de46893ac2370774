#include "core/loop/interpreter.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/runtime/error.h"

namespace gpuvec {

struct LoopInterpreter::Machine {
  Slot* registers;
  const Line* first;
  LoopThread& thread;
  DrawStream stream;
  LoopObserver* observer;
  i64 iteration;
  i32 warned, resume = 0, status = body_done;

  template <class T>
  T read(Tag<T> /*tag*/, int r) const {
    return read_as<T>(registers + r);
  }
  DrawStream& read(Tag<DrawStream&> /*tag*/, int /*r*/) { return stream; }
  template <class T>
  T operand(const Line* line, int k) const {
    return read_as<T>(registers + line->operands[k]);
  }

  template <class T>
  const Line* give(const Line* line, T value) {
    std::memcpy(static_cast<void*>(registers + line->target), &value, sizeof(T));
    return line + 1;
  }
  const Line* leave(i32 reason) {
    status = reason;
    return nullptr;
  }
};

namespace {

using Line = LoopInterpreter::Line;
using Machine = LoopInterpreter::Machine;
using Run = const Line* (*)(const Line*, Machine&);
using Kind = LoopLine::Kind;
using Role = LoopRegister::Role;

template <class Instance>
const Line* apply(const Line* line, Machine& machine) {
  bool flag = false;
  const auto value =
      Instance::call(flag, [&](auto tag, int k) { return machine.read(tag, line->operands[k]); });
  if (flag && line->site != 0) machine.warned = line->site;
  return machine.give(line, value);
}

template <auto Step, class Result, class... Operands, std::size_t... K>
Result call_step(Result (* /*step*/)(Operands...), const Line* line, Machine& machine,
                 std::index_sequence<K...> /*places*/) {
  return Step(machine.read(Tag<Operands>{}, line->operands[K])...);
}

template <class Result, class... Operands>
constexpr auto places_of(Result (* /*step*/)(Operands...)) {
  return std::index_sequence_for<Operands...>{};
}

template <auto Step>
const Line* step(const Line* line, Machine& machine) {
  return machine.give(line, call_step<Step>(Step, line, machine, places_of(Step)));
}

// A kernel has no such check, so this one finds the front end's faults before a GPU meets them.
template <class T>
T& element(const Line* line, const Machine& machine) {
  const auto array = machine.operand<View<T>>(line, 0);
  const auto position = machine.operand<i32>(line, 1);
  if (position < 0 || position >= array.capacity) {
    throw Error(Fault::internal_error, "A compiled loop went outside an array.");
  }
  return array.data[position];
}

template <class T>
const Line* load(const Line* line, Machine& machine) {
  return machine.give(line, element<T>(line, machine));
}

template <class T>
const Line* store(const Line* line, Machine& machine) {
  element<T>(line, machine) = machine.operand<T>(line, 2);
  return line + 1;
}

template <class T>
const Line* move(const Line* line, Machine& machine) {
  return machine.give(line, machine.operand<T>(line, 0));
}

const Line* reserve(const Line* line, Machine& machine) {
  const auto count = machine.operand<i32>(line, 1);
  if (count <= machine.operand<View<i32>>(line, 0).capacity) return line + 1;
  return machine.leave(count > LoopBody::max_capacity ? line->site
                                                      : machine.thread.need(line->index, count));
}

const Line* jump(const Line* line, Machine& machine) { return machine.first + line->index; }

const Line* jump_unless(const Line* line, Machine& machine) {
  return machine.operand<i32>(line, 0) == 0 ? machine.first + line->index : line + 1;
}

const Line* turn(const Line* line, Machine& machine) {
  if (!machine.thread.must_stop(machine.iteration, line->index)) return line + 1;
  machine.resume = static_cast<i32>(line + 1 - machine.first);
  return machine.leave(body_paused);
}

const Line* require(const Line* line, Machine& machine) {
  return machine.operand<i32>(line, 0) != 0 ? line + 1 : machine.leave(line->site);
}

const Line* warn(const Line* line, Machine& machine) {
  if (machine.operand<i32>(line, 0) != 0) machine.warned = line->site;
  return line + 1;
}

template <DrawSource Source>
const Line* draw(const Line* line, Machine& machine) {
  const auto place = machine.operand<i32>(line, 0);
  if (Source == DrawSource::own) return machine.give(line, machine.stream.own(line->index, place));
  const Request request = {static_cast<f64>(line->index), machine.operand<f64>(line, 1),
                           machine.operand<f64>(line, 2)};
  if (machine.observer != nullptr)
    return machine.give(line, machine.observer->answer(place, request));
  f64 value = 0;
  const bool is_planned =
      Source == DrawSource::words
          ? machine.stream.from_words(value, line->index, place)
          : machine.stream.from_tape(value, line->index, place, request.a, request.b);
  return is_planned ? machine.give(line, value) : machine.leave(line->site);
}

const Line* charge(const Line* line, Machine& machine) {
  machine.observer->charged += line->index;
  return line + 1;
}

const Line* record(const Line* line, Machine& machine) {
  machine.observer->record(machine.operand<i32>(line, 0), machine.operand<f64>(line, 1));
  return line + 1;
}

const Line* finish(const Line* /*line*/, Machine& machine) {
  return machine.leave(machine.thread.launch.heeds_warnings != 0 ? machine.warned : body_done);
}

// R has no single precision, and leaving it out halves the time to compile this file.
template <class Row, class T>
Run instance_at() {
  if constexpr ((Row::types & sets::just<T>) != 0) {
    return apply<InstanceOf<Row, T, typename Row::template Signature<T>>>;
  } else {
    return nullptr;
  }
}

template <class Row>
constexpr std::array<Run (*)(), type_count> instances_of = {
    instance_at<Row, i32>, instance_at<Row, i64>, nullptr, instance_at<Row, f64>, nullptr,
    instance_at<Row, c128>};

Run typed_run_for(const LoopLine& line) {
  Run run = nullptr;
  with_type(line.type, [&](auto tag) {
    using T = typename decltype(tag)::type;
    run = line.kind == Kind::move ? move<T> : line.kind == Kind::load ? load<T> : store<T>;
  });
  return run;
}

Run run_for(const LoopLine& line, DrawSource source) {
#define GPUVEC_ROW(name, ...) instances_of<rows::name>,
  static constexpr std::array operations = {GPUVEC_OPERATIONS(GPUVEC_ROW)};
#undef GPUVEC_ROW
#define GPUVEC_ROW(name) Run{step<steps::name>},
  static constexpr std::array all = {GPUVEC_STEPS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  static constexpr std::array<Run, 3> draws = {draw<DrawSource::own>, draw<DrawSource::words>,
                                               draw<DrawSource::tape>};
  switch (line.kind) {
    case Kind::apply:
      return operations.at(line.index).at(static_cast<std::size_t>(line.type))();
    case Kind::step:
      return all.at(line.index);
    case Kind::reserve:
      return reserve;
    case Kind::jump:
      return jump;
    case Kind::jump_unless:
      return jump_unless;
    case Kind::turn:
      return turn;
    case Kind::require:
      return require;
    case Kind::warn:
      return warn;
    case Kind::draw:
      return draws.at(static_cast<std::size_t>(source));
    case Kind::charge:
      return charge;
    case Kind::record:
      return record;
    default:
      return typed_run_for(line);
  }
}

}  // namespace

LoopInterpreter::LoopInterpreter(const LoopBody& body, LoopObserver* observer)
    : body_(body), observer_(observer), registers_(body.registers.size()) {
  std::vector<int> places(body.labels.size());
  for (const LoopLine& line : body.lines) {
    if (line.kind == Kind::label) places[line.index] = static_cast<int>(lines_.size());
    const bool is_idle =
        observer == nullptr && (line.kind == Kind::charge || line.kind == Kind::record);
    if (line.kind == Kind::label || is_idle) continue;
    Line decoded = {run_for(line, body.source), line.target, line.index, line.site, {}};
    std::copy(line.operands.begin(), line.operands.end(), decoded.operands);
    if (line.kind == Kind::reserve) decoded.index = body.registers[line.operands[0]].slot;
    // Until all labels are known, a jump's target holds its own.
    if (line.kind == Kind::jump || line.kind == Kind::jump_unless) decoded.target = -2;
    lines_.push_back(decoded);
  }
  for (Line& line : lines_) {
    if (line.target == -2) line.index = places[line.index];
  }
  lines_.push_back({finish, -1, 0, 0, {}});
  for (int r = 0; r < static_cast<int>(registers_.size()); ++r) {
    const LoopRegister& own = body.registers[r];
    registers_[r] = bit_cast<Slot>(own.constant);
    if (own.has_slot() || own.role == Role::iteration) bound_.push_back(r);
  }
}

void LoopInterpreter::bind(const Slot* slots, const LoopThread& thread, i64 iteration) {
  for (const int r : bound_) {
    const LoopRegister& own = body_.registers[r];
    if (own.role == Role::iteration) {
      const auto number = static_cast<i32>(iteration);
      std::memcpy(static_cast<void*>(&registers_[r]), &number, sizeof(number));
      continue;
    }
    const Slot slot = slots[own.slot];
    with_type(own.type, [&](auto tag) {
      using T = typename decltype(tag)::type;
      if (own.role == Role::scalar) {
        registers_[r] = slot;
      } else if (own.role == Role::output) {
        registers_[r] = bit_cast<Slot>(thread.output<T>(slot, iteration));
      } else {
        registers_[r] =
            bit_cast<Slot>(own.role == Role::local ? thread.local<T>(slot) : thread.whole<T>(slot));
      }
    });
  }
}

i32 LoopInterpreter::run(const Slot* slots, LoopThread& thread, i64 iteration, i32& resume) {
  if (resume == 0) {
    bind(slots, thread, iteration);
    warned_ = 0;
  }
  Machine machine = {registers_.data(), lines_.data(), thread, {thread.launch, iteration},
                     observer_,         iteration,     warned_};
  i64 count = 0;
  for (const Line* line = lines_.data() + resume; line != nullptr; ++count)
    line = line->run(line, machine);
  if (observer_ != nullptr) observer_->lines += count;
  warned_ = machine.warned;
  resume = machine.resume;
  return machine.status;
}

}  // namespace gpuvec
