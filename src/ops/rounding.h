// round(), signif(), %% and %/%. Single precision is computed in double.
#pragma once

#include "ops/elementary.h"
#include "ops/power.h"

namespace gpuvec::ops {

// A power of ten that may pass 1e308, as two factors.
struct PowerOfTen {
  f64 main, extra;

  GPUVEC_FN explicit PowerOfTen(f64 exponent)
      : main(whole_power(10, fmin(exponent, 308.0))),
        extra(exponent > 308 ? whole_power(10, exponent - 308) : 1) {}
};

// Takes the nearer of the two candidates as doubles, and the even one at a tie: the rule of R 4,
// from Maechler, "Rounding to decimal digits in binary".
GPUVEC_FN f64 round_decimals(f64 x, f64 digits) {
  if (is_infinite(x) || x == 0 || digits > 323) return x;
  if (digits < -308) return 0;
  digits = floor(digits + 0.5);
  if (digits == 0) return rint(x);
  constexpr f64 log10_of_2 = 0.301029995663981195;
  if (digits + (logb(x) + 0.5) * log10_of_2 > 15) return x;
  const PowerOfTen scale(digits);
  const f64 size = fabs(x);
  const f64 shifted = scale.main * size * scale.extra;
  const f64 below = floor(shifted) / scale.main / scale.extra;
  const f64 above = ceil(shifted) / scale.main / scale.extra;
  const bool even = fmod(floor(shifted), 2.0) == 0;
  const bool down = size - below < above - size || (size - below == above - size && even);
  return copysign(down ? below : above, x);
}

GPUVEC_FN f64 round_significant(f64 x, f64 digits) {
  if (is_infinite(x) || x == 0 || digits >= 22.5) return x;
  const f64 decimals = fmax(round(digits), 1.0) - 1 - floor(decimal_log(fabs(x)));
  if (decimals <= 0) {
    const f64 unit = whole_power(10, -decimals);
    const f64 rounded = rint(x / unit) * unit;
    return is_infinite(rounded) ? trunc(x / unit) * unit : rounded;
  }
  const PowerOfTen scale(decimals);
  return rint(x * scale.main * scale.extra) / scale.main / scale.extra;
}

template <class T>
GPUVEC_FN T r_round(T x, T digits) {
  if (is_na(x) || is_na(digits)) return either_missing(x, digits);
  return static_cast<T>(round_decimals(x, digits));
}

template <class T>
GPUVEC_FN T r_signif(T x, T digits) {
  if (is_na(x) || is_na(digits)) return either_missing(x, digits);
  return static_cast<T>(round_significant(x, digits));
}

template <class T>
GPUVEC_FN bool signs_differ(T a, T b) {
  return (a < 0 && b > 0) || (a > 0 && b < 0);
}

// The remainder has the divisor's sign. It is exact, where R's is rounded in long double; R's
// warning comes where that rounding leaves nothing.
template <class T>
GPUVEC_FN T modulo(bool& inaccurate_in_r, T x, T y) {
  if constexpr (type_of<T> == Type::f64) {
    // The usual case is exact without fmod(), which a GPU takes bit by bit.
    if (y > 0x1p-500 && y < 0x1p63 && x > 0 && x < 0x1p52 * y) {
      const T rest = fma(-floor(x / y), y, x);
      return rest < 0 ? rest + y : rest;
    }
  }
  if (is_na(x) || is_na(y)) return either_missing(x, y);
  if (is_infinite(x) || y == 0) return not_a_number<T>();
  inaccurate_in_r = is_finite(x / y) && fabs(x / y) > static_cast<T>(0x1p63);
  const T rest = fmod(x, y);
  // A divisor that dwarfs everything has no period in R: nothing wraps round to zero.
  const bool dwarfs = fabs(y) > static_cast<T>(0x1p63);
  if (rest == 0) return dwarfs && x == 0 ? x : 0;
  if (!signs_differ(rest, y)) return rest;
  return rest + y == y && !dwarfs ? 0 : rest + y;
}

template <class T>
GPUVEC_FN T floor_divide(T x, T y) {
  const f64 quotient = f64{x} / y;
  if (!(fabs(quotient) <= 0x1p53)) return x / y;
  if (fabs(quotient) < 1) return signs_differ(x, y) ? -1 : 0;
  // The quotient may have been rounded up to a whole number.
  const f64 whole = floor(quotient);
  return static_cast<T>(signs_differ(fma(-whole, f64{y}, f64{x}), f64{y}) ? whole - 1 : whole);
}

template <class T>
GPUVEC_FN T modulo_integer(T x, T y) {
  if (is_na(x) || is_na(y) || y == 0) return na_integer;
  return signs_differ(x % y, y) ? x % y + y : x % y;
}

template <class T>
GPUVEC_FN T floor_divide_integer(T x, T y) {
  if (is_na(x) || is_na(y) || y == 0) return na_integer;
  return signs_differ(x % y, y) ? x / y - 1 : x / y;
}

}  // namespace gpuvec::ops
