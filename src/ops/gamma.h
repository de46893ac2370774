// The gamma function and the derivatives of its logarithm. Single precision is computed in double.
#pragma once

#include "ops/elementary.h"

namespace gpuvec::ops {

GPUVEC_FN bool is_pole(f64 x) { return x <= 0 && floor(x) == x; }

GPUVEC_LONG_FN f64 gamma_function(f64 x) {
  if (is_pole(x)) return not_a_number<f64>();
  // Factorials up to 22! are doubles exactly, and users expect them so.
  if (x <= 23 && floor(x) == x) {
    f64 factorial = 1;
    for (int k = 2; k < x; ++k) factorial *= k;
    return factorial;
  }
  // R gives an unsigned zero where the result is no longer a normal number.
  return x < -170.5674972726612 ? 0 : tgamma(x);
}

GPUVEC_LONG_FN f64 log_gamma(f64 x) {
#if defined(__CUDA_ARCH__) || defined(_WIN32)
  return lgamma(x);
#else
  int sign = 0;
  return lgamma_r(x, &sign);  // lgamma() writes a global, on which threads would race.
#endif
}

// From here the asymptotic series (Abramowitz and Stegun, 6.3.18 and 6.4.12) reach full precision.
// Smaller arguments climb by the recurrences, and negative ones are reflected.
constexpr f64 asymptotic_from = 15;

GPUVEC_FN f64 digamma_function(f64 x) {
  if (is_pole(x)) return not_a_number<f64>();
  f64 shift = 0;
  if (x < 0) {
    shift = pi / tan(pi * reduce_period(x, 1));
    x = 1 - x;
  }
  while (x < asymptotic_from) shift += 1 / x++;
  const f64 t = 1 / (x * x);
  const f64 series =
      t * (1.0 / 12 -
           t * (1.0 / 120 - t * (1.0 / 252 - t * (1.0 / 240 - t * (1.0 / 132 - t * 691 / 32760)))));
  // R has no value where the result would overflow.
  return is_infinite(shift) ? not_a_number<f64>() : log(x) - 0.5 / x - series - shift;
}

GPUVEC_FN f64 positive_trigamma(f64 x) {
  f64 shift = 0;
  while (x < asymptotic_from) shift += 1 / square(x++);
  const f64 t = 1 / (x * x);
  const f64 series =
      t * (1.0 / 6 -
           t * (1.0 / 30 - t * (1.0 / 42 - t * (1.0 / 30 - t * (5.0 / 66 - t * 691 / 2730)))));
  return is_infinite(shift) ? not_a_number<f64>() : shift + (1 + 0.5 / x + series) / x;
}

GPUVEC_FN f64 trigamma_function(f64 x) {
  if (is_pole(x)) return infinity<f64>();
  if (x > 0) return positive_trigamma(x);
  const f64 ratio = pi / sin(pi * reduce_period(x, 1));
  return ratio * ratio - positive_trigamma(1 - x);
}

GPUVEC_TOTAL_FUNCTION(r_lgamma, log_gamma(x))
GPUVEC_PARTIAL_FUNCTION(r_gamma, gamma_function(x))
GPUVEC_PARTIAL_FUNCTION(r_digamma, digamma_function(x))
GPUVEC_PARTIAL_FUNCTION(r_trigamma, trigamma_function(x))

}  // namespace gpuvec::ops
