// The elementary functions of R's Math group, on real numbers, and the Complex group.
#pragma once

#include "ops/power.h"

namespace gpuvec::ops {

constexpr f64 pi = 3.141592653589793238;

// NA is passed through, because a library's function need not keep its mark. The expression sees it
// too, because a test beforehand would cost every element a branch.
#define GPUVEC_TOTAL_FUNCTION(name, expression)    \
  template <class T>                               \
  GPUVEC_FN T name(T x) {                          \
    const auto value = static_cast<T>(expression); \
    return is_na(x) ? x : value;                   \
  }

// One that has no value for some numbers, where R warns. Its expression gives a NaN for a NaN.
#define GPUVEC_PARTIAL_FUNCTION(name, expression)  \
  template <class T>                               \
  GPUVEC_FN T name(bool& undefined, T x) {         \
    const auto value = static_cast<T>(expression); \
    if (!is_na(value)) return value;               \
    undefined = !is_na(x);                         \
    return undefined ? not_a_number<T>() : x;      \
  }

// x less the nearest multiple of `period`, in (-period / 2, period / 2]. It is exact.
GPUVEC_FN f64 reduce_period(f64 x, f64 period) {
  const f64 rest = fmod(x, period);
  if (rest > period / 2) return rest - period;
  return rest <= -period / 2 ? rest + period : rest;
}

// These three are exact where the result is 0, 1 or -1.
GPUVEC_FN f64 sine_of_half_turns(f64 x) {
  const f64 turn = reduce_period(x, 2);
  return turn == 0 || turn == 1 ? 0 : sin(pi * turn);
}

GPUVEC_FN f64 cosine_of_half_turns(f64 x) {
  const f64 turn = fmod(fabs(x), 2.0);
  return turn == 0.5 || turn == 1.5 ? 0 : cos(pi * turn);
}

GPUVEC_FN f64 tangent_of_half_turns(f64 x) {
  const f64 turn = reduce_period(x, 1);
  if (turn == 0.5) return not_a_number<f64>();
  if (turn == 0) return 0;
  return fabs(turn) == 0.25 ? 4 * turn : tan(pi * turn);
}

// CUDA's log2(8) is not 3, and floor() of a logarithm counts digits in much R code.
template <class T>
GPUVEC_FN T exact_at_powers(T logarithm, T x, f64 base) {
  const T whole = rint(logarithm);
  const bool near = logarithm != whole && fabs(logarithm - whole) < 1024 * Limits<T>::epsilon;
  return near && static_cast<T>(whole_power(base, whole)) == x ? whole : logarithm;
}

template <class T>
GPUVEC_FN T binary_log(T x) {
  return exact_at_powers<T>(log2(x), x, 2);
}

template <class T>
GPUVEC_FN T decimal_log(T x) {
  return exact_at_powers<T>(log10(x), x, 10);
}

// Exact where the result is, as for 3 and 4, which CUDA's hypot() does not promise.
template <class T>
GPUVEC_FN T hypotenuse(T a, T b) {
  const T squares = a * a + b * b;
  const bool in_range =
      squares > Limits<T>::smallest_normal / Limits<T>::epsilon && is_finite(squares);
  return in_range ? sqrt(squares) : hypot(a, b);
}

GPUVEC_TOTAL_FUNCTION(r_sign, (x > 0) - (x < 0))
GPUVEC_TOTAL_FUNCTION(r_floor, floor(x))
GPUVEC_TOTAL_FUNCTION(r_ceiling, ceil(x))
GPUVEC_TOTAL_FUNCTION(r_trunc, trunc(x))
GPUVEC_TOTAL_FUNCTION(r_exp, exp(x))
GPUVEC_TOTAL_FUNCTION(r_expm1, expm1(x))
GPUVEC_TOTAL_FUNCTION(r_atan, atan(x))
GPUVEC_TOTAL_FUNCTION(r_sinh, sinh(x))
GPUVEC_TOTAL_FUNCTION(r_cosh, cosh(x))
GPUVEC_TOTAL_FUNCTION(r_tanh, tanh(x))
GPUVEC_TOTAL_FUNCTION(r_asinh, asinh(x))
GPUVEC_PARTIAL_FUNCTION(r_sqrt, sqrt(x))
GPUVEC_PARTIAL_FUNCTION(r_log, log(x))
GPUVEC_PARTIAL_FUNCTION(r_log2, binary_log(x))
GPUVEC_PARTIAL_FUNCTION(r_log10, decimal_log(x))
GPUVEC_PARTIAL_FUNCTION(r_log1p, log1p(x))
GPUVEC_PARTIAL_FUNCTION(r_sin, sin(x))
GPUVEC_PARTIAL_FUNCTION(r_cos, cos(x))
GPUVEC_PARTIAL_FUNCTION(r_tan, tan(x))
GPUVEC_PARTIAL_FUNCTION(r_asin, asin(x))
GPUVEC_PARTIAL_FUNCTION(r_acos, acos(x))
GPUVEC_PARTIAL_FUNCTION(r_acosh, acosh(x))
GPUVEC_PARTIAL_FUNCTION(r_atanh, atanh(x))
GPUVEC_PARTIAL_FUNCTION(r_sinpi, sine_of_half_turns(x))
GPUVEC_PARTIAL_FUNCTION(r_cospi, cosine_of_half_turns(x))
GPUVEC_PARTIAL_FUNCTION(r_tanpi, tangent_of_half_turns(x))

template <class T>
GPUVEC_FN T log_to_base(bool& undefined, T x, T base) {
  if (is_na(x) || is_na(base)) return either_missing(x, base);
  T value;
  if (base == 2) {
    value = binary_log(x);
  } else {
    value = base == 10 ? decimal_log(x) : log(x) / log(base);
  }
  undefined = is_na(value);
  return undefined ? not_a_number<T>() : value;
}

template <class T>
GPUVEC_FN T r_atan2(T y, T x) {
  return is_na(y) || is_na(x) ? either_missing(y, x) : atan2(y, x);
}

template <class T>
GPUVEC_FN Part<T> real_part(T z) {
  if constexpr (is_complex<T>) {
    return z.re;
  } else {
    return z;
  }
}

template <class T>
GPUVEC_FN Part<T> imaginary_part([[maybe_unused]] T z) {
  if constexpr (is_complex<T>) {
    return z.im;
  } else {
    return 0;
  }
}

template <class T>
GPUVEC_FN T r_conjugate(T z) {
  if constexpr (is_complex<T>) z = conjugate(z);
  return z;
}

template <class T>
GPUVEC_FN Part<T> modulus(T z) {
  if constexpr (is_complex<T>) {
    if (!is_na(z)) return hypotenuse(z.re, z.im);
    // An infinite part outweighs NaN, but not NA.
    const Part<T> missing = either_missing(z.re, z.im);
    return is_infinite(z) && !has_na_mark(missing) ? infinity<Part<T>>() : missing;
  } else {
    return is_na(z) ? z : fabs(z);
  }
}

template <class T>
GPUVEC_FN Part<T> absolute(T x) {
  if constexpr (type_of<T> == Type::i32) {
    return x < 0 && !is_na(x) ? -x : x;
  } else {
    return modulus(x);
  }
}

template <class T>
GPUVEC_FN Part<T> phase(T z) {
  if constexpr (is_complex<T>) {
    return is_na(z) ? either_missing(z.re, z.im) : atan2(z.im, z.re);
  } else {
    return is_na(z) ? z : static_cast<T>(z < 0 ? pi : 0);
  }
}

}  // namespace gpuvec::ops
