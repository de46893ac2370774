// Complex products and quotients. Infinities behave as in Annex G of the C standard, as in R.
#pragma once

#include "ops/missing.h"

namespace gpuvec::ops {

// The direction of an infinite number: each part becomes 1 if infinite, else 0, with its sign.
template <class T>
GPUVEC_FN Complex<T> direction(Complex<T> z) {
  return {copysign(static_cast<T>(is_infinite(z.re)), z.re),
          copysign(static_cast<T>(is_infinite(z.im)), z.im)};
}

template <class T>
GPUVEC_FN Complex<T> nan_to_zero(Complex<T> z) {
  return {is_na(z.re) ? copysign(T{0}, z.re) : z.re, is_na(z.im) ? copysign(T{0}, z.im) : z.im};
}

template <class T>
GPUVEC_FN Complex<T> conjugate(Complex<T> z) {
  return {z.re, -z.im};
}

template <class T>
GPUVEC_FN Complex<T> scaled(Complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

template <class T>
GPUVEC_FN Complex<T> schoolbook_product(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class T>
GPUVEC_FN Complex<T> complex_product(Complex<T> a, Complex<T> b) {
  const Complex<T> product = schoolbook_product(a, b);
  if (!is_na(product.re) || !is_na(product.im)) return product;
  const bool overflowed = is_infinite(a.re * b.re) || is_infinite(a.im * b.im) ||
                          is_infinite(a.re * b.im) || is_infinite(a.im * b.re);
  if (!is_infinite(a) && !is_infinite(b) && !overflowed) return product;
  return scaled(schoolbook_product(is_infinite(a) ? direction(a) : nan_to_zero(a),
                                   is_infinite(b) ? direction(b) : nan_to_zero(b)),
                infinity<T>());
}

template <class T>
struct Limits;
template <>
struct Limits<f64> {
  static constexpr f64 epsilon = 0x1p-52, smallest_normal = 0x1p-1022, huge = 0x1p1023;
};
template <>
struct Limits<f32> {
  static constexpr f32 epsilon = 0x1p-23F, smallest_normal = 0x1p-126F, huge = 0x1p127F;
};

// A factor for both numbers that keeps a quotient's steps in range (Baudin and Smith, 2012).
template <class T>
GPUVEC_FN T quotient_scale(Complex<T> a, T divisor) {
  using L = Limits<T>;
  if (divisor >= L::huge) return static_cast<T>(0.5);
  const T safe = L::huge * L::epsilon;
  const bool tiny_part = (fabs(a.re) < L::smallest_normal && fabs(a.im) < safe) ||
                         (fabs(a.im) < L::smallest_normal && fabs(a.re) < safe);
  return divisor < L::epsilon || (tiny_part && divisor < safe) ? 1 / L::epsilon : 1;
}

// Smith's method (1962), for |b.re| >= |b.im|, reordered where the ratio underflows.
template <class T>
GPUVEC_FN Complex<T> smith_quotient(Complex<T> a, Complex<T> b) {
  const T ratio = b.im / b.re;
  const T divisor = b.im * ratio + b.re;
  if (fabs(ratio) > Limits<T>::smallest_normal) {
    return {(a.im * ratio + a.re) / divisor, (a.im - a.re * ratio) / divisor};
  }
  return {(a.re + b.im * (a.im / b.re)) / divisor, (a.im - b.im * (a.re / b.re)) / divisor};
}

template <class T>
GPUVEC_FN Complex<T> complex_quotient(Complex<T> a, Complex<T> b) {
  const bool steep = fabs(b.re) < fabs(b.im);
  const T factor = quotient_scale(a, fabs(steep ? b.im : b.re));
  a = scaled(a, factor);
  b = scaled(b, factor);
  // Turning both numbers by a right angle swaps the parts of the divisor.
  const Complex<T> quotient =
      steep ? smith_quotient<T>({a.im, -a.re}, {b.im, -b.re}) : smith_quotient(a, b);
  if (!is_na(quotient.re) || !is_na(quotient.im)) return quotient;
  if (b.re == 0 && b.im == 0) return scaled(a, copysign(infinity<T>(), b.re));
  if (is_infinite(a) && is_finite(b)) {
    return scaled(schoolbook_product(direction(a), conjugate(b)), infinity<T>());
  }
  if (is_finite(a) && is_infinite(b)) {
    return scaled(schoolbook_product(a, conjugate(direction(b))), T{0});
  }
  return quotient;
}

}  // namespace gpuvec::ops
