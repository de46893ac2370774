// Runs a program on one thread, an instruction at a time over a block that stays in the cache.
#pragma once

#include <array>
#include <cstddef>

#include "core/runtime/backend.h"

namespace gpuvec::cpu {

class Interpreter {
 public:
  static constexpr i64 block_length = 512;

  explicit Interpreter(const Program& program);

  // The block's elements, valid until the next call.
  const void* view(Range block) { return run(block, nullptr); }
  void write(Range block, void* output);
  // After view(), the elements of one of the program's several results.
  const f64* term(int index) const;

  u64 warned() const { return warned_; }

 private:
  const void* run(Range block, void* output);
  const void* execute(const Instruction& instruction, Range block, void* target);
  void apply(const Instruction& instruction, i64 count, void* target);

  const Program& program_;
  std::byte* scratch_;
  // A register points into the scratch, or straight at a stored array.
  std::array<const void*, max_registers> registers_ = {};
  u64 warned_ = 0;
};

}  // namespace gpuvec::cpu
