// Operations on zero-based positions, and choice by a condition.
#pragma once

#include "ops/missing.h"

namespace gpuvec::ops {

// The position of a missing subscript. Reading there gives NA, and writing there does nothing.
constexpr i64 nowhere = -1;

// A 32-bit division is several times faster, on both kinds of processor.
GPUVEC_FN bool are_small(i64 a, i64 b) { return ((a | b) >> 32) == 0; }

template <class T>
GPUVEC_FN T wrap(T position, T period) {
  if (are_small(position, period)) return static_cast<u32>(position) % static_cast<u32>(period);
  return position % period;
}

template <class T>
GPUVEC_FN T quotient(T position, T period) {
  if (are_small(position, period)) return static_cast<u32>(position) / static_cast<u32>(period);
  return position / period;
}

template <class T>
GPUVEC_FN T stride(T steps, T step, T start) {
  return (steps | start) < 0 ? nowhere : start + steps * step;
}

// Jumps over the `count` positions from `first` on.
template <class T>
GPUVEC_FN T skip(T position, T first, T count) {
  return position < first ? position : position + count;
}

template <class T>
GPUVEC_FN i32 is_within(T position, T length) {
  return static_cast<u64>(position) < static_cast<u64>(length);
}

// Makes any position safe to read, for a caller that discards what it finds outside the array.
template <class T>
GPUVEC_FN T clamp(T position, T length) {
  return is_within(position, length) ? position : 0;
}

// From R's one-based subscript. What is not at least 1, or is beyond any array, is nowhere.
template <class T>
GPUVEC_FN i64 to_position(T subscript) {
  return subscript >= 1 && subscript < 0x1p62 ? static_cast<i64>(subscript) - 1 : nowhere;
}

// The codes that fold_subscript() gives to a row that R refuses.
constexpr f64 negative_subscript = -1;
constexpr f64 subscript_out_of_bounds = -2;

// Adds one column of a matrix subscript to the one-based index that the earlier ones gave. The
// first NA, zero or error in a row settles it.
template <class T>
GPUVEC_FN T fold_subscript(T index, T subscript, T extent, T step) {
  if (!(index > 0)) return index;
  if (subscript < 0) return negative_subscript;
  if (subscript > extent) return subscript_out_of_bounds;
  return subscript > 0 ? index + (subscript - 1) * step : subscript;
}

template <class T>
GPUVEC_FN T select(i32 condition, T yes, T no) {
  return condition != 0 ? yes : no;
}

}  // namespace gpuvec::ops
