// Operations on zero-based positions, and choice by a condition.
#pragma once

#include "ops/missing.h"

namespace gpuvec::ops {

template <class T>
GPUVEC_FN T wrap(T position, T period) {
  // A 32-bit remainder is several times faster, on both kinds of processor.
  if (((position | period) >> 32) == 0) {
    return static_cast<u32>(position) % static_cast<u32>(period);
  }
  return position % period;
}

// From R's one-based subscript. NA reads the first element, which the caller then discards.
template <class T>
GPUVEC_FN i64 to_position(T subscript) {
  return is_na(subscript) ? 0 : static_cast<i64>(subscript) - 1;
}

template <class T>
GPUVEC_FN T select(i32 condition, T yes, T no) {
  return condition != 0 ? yes : no;
}

}  // namespace gpuvec::ops
