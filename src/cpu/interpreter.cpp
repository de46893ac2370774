#include "cpu/interpreter.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "core/graph/type_info.h"

namespace gpuvec::cpu {
namespace {

constexpr std::size_t register_bytes = Interpreter::block_length * sizeof(c128);

std::byte* scratch_of_this_thread(int registers) {
  thread_local std::vector<std::byte> scratch;
  scratch.resize(std::max(scratch.size(), static_cast<std::size_t>(registers) * register_bytes));
  return scratch.data();
}

using Operands = std::array<const void*, max_operands>;

template <class Instance>
bool apply_to_block(Operands operands, i64 count, typename Instance::result* __restrict results) {
  bool any_warned = false;
  for (i64 i = 0; i < count; ++i) {
    bool warned = false;
    results[i] = Instance::call(warned, [&](auto tag, int k) {
      return static_cast<const typename decltype(tag)::type*>(operands[k])[i];
    });
    any_warned |= warned;
  }
  return any_warned;
}

}  // namespace

Interpreter::Interpreter(const Program& program)
    : program_(program), scratch_(scratch_of_this_thread(program.registers)) {}

void Interpreter::write(Range block, void* output) {
  const void* result = run(block, output);
  if (result != output) std::memcpy(output, result, bytes_of(program_.result, block.size()));
}

const f64* Interpreter::term(int index) const {
  const Instruction& instruction = program_.code.end()[index - program_.terms];
  return static_cast<const f64*>(registers_[instruction.operands[0]]);
}

const void* Interpreter::run(Range block, void* output) {
  const Instruction& last = program_.code.back();
  for (const Instruction& instruction : program_.code) {
    void* target = &instruction == &last && output != nullptr
                       ? output
                       : scratch_ + instruction.target * register_bytes;
    registers_[instruction.target] = execute(instruction, block, target);
  }
  return registers_[last.target];
}

const void* Interpreter::execute(const Instruction& instruction, Range block, void* target) {
  const i64 count = block.size();
  const auto argument = [&] { return &program_.arguments[instruction.operands[0]]; };
  switch (instruction.step()) {
    case Step::load:
      return read_as<const char*>(argument()) + bytes_of(instruction.type(), block.begin);
    case Step::gather:
      with_type(instruction.type(), [&](auto tag) {
        using T = typename decltype(tag)::type;
        const T* source = read_as<const T*>(argument());
        const auto* positions = static_cast<const i64*>(registers_[instruction.operands[1]]);
        std::transform(positions, positions + count, static_cast<T*>(target),
                       [source](i64 position) { return source[position]; });
      });
      break;
    case Step::scatter:
      with_type(instruction.type(), [&](auto tag) {
        using T = typename decltype(tag)::type;
        T* destination = read_as<T*>(argument());
        const auto* positions = static_cast<const i64*>(registers_[instruction.operands[1]]);
        const auto* values = static_cast<const T*>(registers_[instruction.operands[2]]);
        for (i64 i = 0; i < count; ++i) {
          if (positions[i] != ops::nowhere) destination[positions[i]] = values[i];
        }
      });
      return registers_[instruction.operands[2]];
    case Step::constant:
      with_type(instruction.type(), [&](auto tag) {
        using T = typename decltype(tag)::type;
        std::fill_n(static_cast<T*>(target), count, read_as<T>(argument()));
      });
      break;
    case Step::position:
      std::iota(static_cast<i64*>(target), static_cast<i64*>(target) + count, block.begin);
      break;
    case Step::apply:
      apply(instruction, count, target);
      break;
    case Step::term:
      break;
  }
  return target;
}

void Interpreter::apply(const Instruction& instruction, i64 count, void* target) {
  Operands operands;
  for (int k = 0; k < max_operands; ++k) operands[k] = registers_[instruction.operands[k]];
  with_instance(instruction.op, instruction.type(), [&](auto instance) {
    using Instance = decltype(instance);
    if (apply_to_block<Instance>(operands, count,
                                 static_cast<typename Instance::result*>(target))) {
      warned_ |= site_bit(instruction.site);
    }
  });
}

}  // namespace gpuvec::cpu
