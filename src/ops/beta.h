// The beta function and binomial coefficients, free of the cancellation among three lgamma()s.
#pragma once

#include "ops/normal.h"
#include "ops/saddle_point.h"

namespace gpuvec::ops {
namespace compact {

constexpr f64 stirling_from = 16;

// lgamma(base + rise) - lgamma(base), with a small relative error however small the rise is.
GPUVEC_LONG_FN f64 log_rising(f64 base, f64 rise) {
  f64 climbed = 0;
  while (base < stirling_from) climbed += log1p(rise / base++);
  const f64 top = base + rise;
  const auto beyond_first_term = [](f64 x) {
    const f64 t = 1 / (x * x);
    return t / x * polynomial(t, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360);
  };
  const auto slope_beyond = [](f64 x) {
    const f64 t = 1 / (x * x);
    return t * t * polynomial(t, 1.0 / 120, -1.0 / 252, 1.0 / 240, -1.0 / 132, 691.0 / 32760);
  };
  // For a tiny rise the difference would cancel.
  const f64 beyond = rise < 1e-5 ? rise * slope_beyond(base + rise / 2)
                                 : beyond_first_term(top) - beyond_first_term(base);
  const f64 correction = -rise / top / base / 12 + beyond;
  return ((base - 0.5) * log1p(rise / base) - rise) + rise * log(top) + correction - climbed;
}

// Here the three gamma functions are in range, and exact for whole numbers.
GPUVEC_FN bool has_plain_beta(f64 small, f64 large) {
  return small > 1e-100 && small + large <= 23;
}

GPUVEC_LONG_FN f64 plain_beta(f64 a, f64 b) {
  return gamma_function(a) * (gamma_function(b) / gamma_function(a + b));
}

GPUVEC_LONG_FN f64 log_beta(f64 a, f64 b) {
  const f64 small = fmin(a, b);
  const f64 large = fmax(a, b);
  if (small <= 0) return small == 0 ? unbounded() : invalid();
  if (is_infinite(large)) return -unbounded();
  if (has_plain_beta(small, large)) return log(plain_beta(small, large));
  if (small < stirling_from) return log_gamma(small) - log_rising(large, small);
  return log_root_two_pi + 0.5 * log(1 / a + 1 / b) - a * log1p(b / a) - b * log1p(a / b) +
         (stirling_error(a) + stirling_error(b) - stirling_error(a + b));
}

GPUVEC_FN f64 beta_function(f64 a, f64 b, f64 /*unused*/, i32 form) {
  if (!is_log(form) && has_plain_beta(fmin(a, b), fmax(a, b))) return plain_beta(a, b);
  return from_log(log_beta(a, b), form);
}

// R takes a number this near to a whole one as that.
GPUVEC_FN bool is_fractional(f64 x) { return fabs(x - rint(x)) > 1e-7 * fmax(1.0, fabs(x)); }

// For n from 0 on, and a whole k from 1 on.
GPUVEC_LONG_FN f64 log_binomial_size(f64 n, f64 k) {
  if (n >= k - 1) return -log1p(n) - log_beta(n - k + 1, k + 1);
  // The reflection formula gives this.
  return log_beta(n + 1, k - n) + log(fabs(sine_of_half_turns(n)) / pi);
}

GPUVEC_FN f64 alternating(f64 count) { return fmod(count, 2.0) == 0 ? 1 : -1; }

GPUVEC_LONG_FN f64 binomial_coefficient(f64 n, f64 k, f64 /*unused*/, i32 form) {
  k = rint(k);
  if (k <= 0) return k == 0 ? one_in(form) : zero_in(form);
  f64 sign = 1;
  if (n < 0) {
    sign = alternating(k);
    n = (k - 1) - n;
  }
  const bool is_whole = !is_fractional(n);
  if (is_whole) {
    n = rint(n);
    if (n < k) return zero_in(form);
    k = fmin(k, n - k);
  }
  if (is_log(form)) return k <= 1 ? (k == 0 ? 0 : log(n)) : log_binomial_size(n, k);
  f64 size = 1;
  if (k < 30) {
    for (int factor = 1; factor <= k; ++factor) size *= (n - factor + 1) / factor;
  } else {
    size = exp(log_binomial_size(n, k));
    if (n < k - 1) sign *= alternating(floor(k - n));
  }
  return sign * (is_whole ? rint(size) : size);
}

}  // namespace compact

// Each of these two returns `x`, and only warns.
template <class T>
GPUVEC_FN T checked_point(bool& fractional, T x) {
  fractional = compact::is_fractional(x);
  return x;
}

template <class T>
GPUVEC_FN T checked_choice(bool& fractional, T x) {
  fractional = fabs(x - rint(x)) > 1e-7;
  return x;
}

GPUVEC_DISTRIBUTION(r_beta, compact::beta_function)
GPUVEC_DISTRIBUTION(r_choose, compact::binomial_coefficient)

}  // namespace gpuvec::ops
