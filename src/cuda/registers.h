// The interpreter's registers, and its table of operations.
#pragma once

#include "core/graph/instruction.h"

namespace gpuvec::cuda {

// A narrow value uses only the first word, which halves the traffic to local memory.
struct Register {
  u64 words[2];

  template <class T>
  __device__ T get() const {
    if constexpr (sizeof(T) > sizeof(u64)) {
      return {bit_cast<f64>(words[0]), bit_cast<f64>(words[1])};
    } else {
      const u64 word = words[0];
      return read_as<T>(&word);
    }
  }

  template <class T>
  __device__ void set(T value) {
    if constexpr (sizeof(T) > sizeof(u64)) {
      words[0] = bit_cast<u64>(value.re);
      words[1] = bit_cast<u64>(value.im);
    } else {
      u64 word = 0;
      memcpy(&word, &value, sizeof(T));
      words[0] = word;
    }
  }
};

// Runs a Step::apply, given as one word, and returns whether it warned.
using Operation = bool (*)(u64 instruction, Register* registers);

// By Op and Type. The table is compiled once and linked to every interpreter kernel, so the size of
// the build does not grow with operations times reductions. Each entry is a function of its own,
// so that an addition does not save the registers that a sampler needs.
extern __constant__ Operation operations[][type_count];

}  // namespace gpuvec::cuda
