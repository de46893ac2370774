// The *steps* of compiled loops: what a body needs beside the element-wise operations. Their whole
// numbers are lengths and positions, which are never NA.
#pragma once

#include "ops/accumulators.h"
#include "ops/least_squares.h"
#include "ops/table.h"

namespace gpuvec::steps {

// These wrap round, as the places of draws may.
GPUVEC_FN i32 plus(i32 a, i32 b) { return static_cast<i32>(static_cast<u32>(a) + b); }
GPUVEC_FN i32 minus(i32 a, i32 b) { return static_cast<i32>(static_cast<u32>(a) - b); }
GPUVEC_FN i32 times(i32 a, i32 b) { return static_cast<i32>(static_cast<u32>(a) * b); }

GPUVEC_FN i32 over(i32 a, i32 b) { return b > 0 ? a / b : 0; }
GPUVEC_FN i32 cycled(i32 k, i32 length) { return k < length || length < 1 ? k : k % length; }
GPUVEC_FN i32 below(i32 a, i32 b) { return static_cast<i32>(a < b); }
GPUVEC_FN i32 at_most(i32 a, i32 b) { return static_cast<i32>(a <= b); }
GPUVEC_FN i32 same(i32 a, i32 b) { return static_cast<i32>(a == b); }
GPUVEC_FN i32 differ(i32 a, i32 b) { return static_cast<i32>(a != b); }
GPUVEC_FN i32 least(i32 a, i32 b) { return a < b ? a : b; }
GPUVEC_FN i32 most(i32 a, i32 b) { return a > b ? a : b; }
GPUVEC_FN f64 as_real(i32 a) { return a; }

// The whole part of `x`, or -1 if that is no length.
GPUVEC_FN i32 as_count(f64 x) { return x >= 0 && x < 2147483647 ? static_cast<i32>(x) : -1; }
// Whether a subscript, from one, lies within `extent`.
GPUVEC_FN i32 is_inside(i32 subscript, i32 extent) {
  return static_cast<i32>(static_cast<u32>(subscript) - 1 < static_cast<u32>(extent));
}

// The length of an element-wise result, and whether R warns of it.
GPUVEC_FN i32 recycled(i32 a, i32 b) { return a == 0 || b == 0 ? 0 : most(a, b); }
GPUVEC_FN i32 is_ragged(i32 a, i32 b) {
  return static_cast<i32>(a != b && a != 0 && b != 0 && most(a, b) % least(a, b) != 0);
}

// x^3 and x^4, rounded about once, and far sooner than ops::power() gives them.
GPUVEC_FN f64 cube(f64 x) {
  const f64 square = x * x;
  return fabs(x) > 0x1p-250 && fabs(x) < 0x1p250 ? fma(square, x, fma(x, x, -square) * x)
                                                 : square * x;
}
GPUVEC_FN f64 fourth_power(f64 x) {
  const f64 square = x * x;
  return fabs(x) > 0x1p-200 && fabs(x) < 0x1p200
             ? fma(square, square, 2 * fma(x, x, -square) * square)
             : square * square;
}

// A total and its rounding error travel as the two parts of a complex number.
GPUVEC_FN c128 accumulate(c128 total, f64 x) {
  ops::CompensatedSum sum = {total.re, total.im};
  sum.add(x);
  return {sum.high, sum.low};
}
GPUVEC_FN c128 accumulate_product(c128 total, f64 x) {
  const f64 plain = total.re * x;
  if (!(fabs(plain) > 0x1p-900 && fabs(plain) < 0x1p900)) return {plain, 0};
  const ops::DoubleDouble product = ops::wide_product({total.re, total.im}, {x, 0});
  return ops::is_finite(product.high) != 0 ? c128{product.high, product.low} : c128{plain, 0};
}
GPUVEC_FN f64 total_of(c128 total) {
  return total.im == 0 ? total.re : ops::CompensatedSum{total.re, total.im}.value();
}
// It is rounded once, as R's is, so that equal means of different values compare as equal.
GPUVEC_FN f64 mean_of(c128 total, f64 count) {
  const f64 rough = total.re / count;
  if (ops::is_finite(rough) == 0) return rough;
  return rough + (fma(-rough, count, total.re) + total.im) / count;
}

// max() and min() of reals, where NA outranks NaN.
GPUVEC_FN f64 highest(f64 a, f64 b) {
  if (ops::is_na(a) != 0 || ops::is_na(b) != 0) return ops::either_missing(a, b);
  return b > a ? b : a;
}
GPUVEC_FN f64 lowest(f64 a, f64 b) {
  if (ops::is_na(a) != 0 || ops::is_na(b) != 0) return ops::either_missing(a, b);
  return b < a ? b : a;
}

// False if another iteration has written this element.
GPUVEC_FN i32 claim(Wholes owners, i32 position, i32 iteration) {
  const i32 before = shared::exchange(&owners[position], iteration + 1);
  return static_cast<i32>(before == 0 || before == iteration + 1);
}

GPUVEC_FN i64 stream_key(DrawStream& stream, i32 stage) { return stream.key(stage); }
GPUVEC_FN i64 stream_position(DrawStream& stream, i32 place) { return stream.position(place); }
GPUVEC_FN i32 is_spent(DrawStream& stream, i32 used) {
  return static_cast<i32>(stream.is_spent(used));
}

// clang-format off
#define GPUVEC_STEPS(X)                                                                        \
  X(plus) X(minus) X(times) X(over) X(cycled) X(below) X(at_most) X(same) X(differ) X(least)   \
  X(most) X(as_real) X(as_count) X(is_inside) X(recycled) X(is_ragged) X(cube) X(fourth_power) \
  X(accumulate) X(accumulate_product) X(total_of) X(mean_of) X(highest) X(lowest) X(claim)     \
  X(stream_key) X(stream_position) X(is_spent) X(sort) X(order) X(ranked) X(rank_by)           \
  X(sort_weights) X(resolve_subscripts) X(factorise) X(substitute) X(one_norm) X(cholesky)     \
  X(least_squares) X(unscaled_covariance)
// clang-format on

}  // namespace gpuvec::steps
