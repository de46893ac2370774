// Weighted least squares for one iteration of a compiled loop, by one thread.
//
// Gentleman's rotations (1973) take in one row at a time and need no square root. They are as
// accurate as reflections, and read the design only once. They leave X'WX = U'DU, where U is an
// upper triangle with a unit diagonal. The *factor* is a square of `width`, with D in place of that
// diagonal, and then one more column to work in.
#pragma once

#include "ops/small_arrays.h"

namespace gpuvec::steps {

// Takes in the row that the factor's spare column holds.
GPUVEC_FN void rotate_row(Reals factor, f64 weight, i32 width) {
  const i32 row = width * width;
  for (i32 j = 0; j < width && weight != 0; ++j) {
    const f64 x = factor[row + j];
    if (x == 0) continue;
    const f64 before = factor[j + j * width];
    const f64 after = before + weight * x * x;
    const f64 inverse = 1 / after;
    const f64 kept = before == 0 ? 0 : before * inverse;
    const f64 taken = before == 0 ? 1 / x : weight * x * inverse;
    factor[j + j * width] = after;
    weight *= kept;
    for (i32 k = j + 1; k < width; ++k) {
      const f64 other = factor[row + k];
      const f64 entry = factor[j + k * width];
      factor[row + k] = other - x * entry;
      factor[j + k * width] = kept * entry + taken * other;
    }
  }
}

// Each row's `width` numbers lie together, and the last is its response. The coefficients go to the
// factor's spare column, and the sum of squared residuals after them. Returns 0 if R might find a
// column dependent.
GPUVEC_LONG_FN i32 least_squares(Reals design, Reals weights, Reals factor, i32 rows, i32 width) {
  const i32 spare = width * width;
  for (i32 k = 0; k < spare; ++k) factor[k] = 0;
  for (i32 i = 0; i < rows; ++i) {
    for (i32 j = 0; j < width; ++j) factor[spare + j] = design[i * width + j];
    rotate_row(factor, weights[i], width);
  }
  const i32 last = width - 1;
  factor[spare + last] = factor[last + last * width];
  bool is_clear = factor[spare + last] < 1e200;
  for (i32 j = last; j-- > 0;) {
    f64 whole = 0;
    for (i32 i = 0; i < j; ++i)
      whole += factor[i + i * width] * factor[i + j * width] * factor[i + j * width];
    const f64 own = factor[j + j * width];
    is_clear = is_clear && own > 1e-12 * whole && own > 1e-200 && own < 1e200;
    f64 coefficient = factor[j + last * width];
    for (i32 k = j + 1; k < last; ++k) coefficient -= factor[j + k * width] * factor[spare + k];
    factor[spare + j] = coefficient;
  }
  return static_cast<i32>(is_clear);
}

// The inverse of X'WX, as a square of `width` - 1.
GPUVEC_LONG_FN i32 unscaled_covariance(Reals factor, Reals inverse, i32 width) {
  const i32 order = width - 1;
  for (i32 j = order; j-- > 0;) {
    for (i32 i = j + 1; i-- > 0;) {
      f64 entry = i == j ? 1 / factor[j + j * width] : 0;
      for (i32 k = i + 1; k < order; ++k) entry -= factor[i + k * width] * inverse[k + j * order];
      inverse[i + j * order] = entry;
      inverse[j + i * order] = entry;
    }
  }
  return 1;
}

}  // namespace gpuvec::steps
