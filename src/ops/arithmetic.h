// R's + - * / and comparisons. An operation that can warn takes a flag as its first parameter.
#pragma once

#include "ops/complex.h"

namespace gpuvec::ops {

template <class T>
GPUVEC_FN T add(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.re + b.re, a.im + b.im};
  } else {
    return a + b;
  }
}

template <class T>
GPUVEC_FN T subtract(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.re - b.re, a.im - b.im};
  } else {
    return a - b;
  }
}

template <class T>
GPUVEC_FN T multiply(T a, T b) {
  if constexpr (is_complex<T>) {
    return complex_product(a, b);
  } else {
    return a * b;
  }
}

template <class T>
GPUVEC_FN T divide(T a, T b) {
  if constexpr (is_complex<T>) {
    return complex_quotient(a, b);
  } else {
    return a / b;
  }
}

template <class T>
GPUVEC_FN T negate(T x) {
  if constexpr (is_complex<T>) {
    return {-x.re, -x.im};
  } else if constexpr (type_of<T> == Type::i32) {
    return is_na(x) ? x : -x;
  } else {
    return -x;
  }
}

// Zero times anything is zero, even times infinity or NaN. Derivatives are multiplied so.
template <class T>
GPUVEC_FN T strong_product(T a, T b) {
  return a == 0 || b == 0 ? T{0} : a * b;
}

// Multiplies by a real factor, part by part.
template <class T>
GPUVEC_FN T scale(T x, f64 factor) {
  if constexpr (is_complex<T>) {
    return scaled(x, factor);
  } else {
    return x * factor;
  }
}

GPUVEC_FN i32 checked_integer(bool& overflow, i32 a, i32 b, i64 exact) {
  if (is_na(a) || is_na(b)) return na_integer;
  overflow = exact <= na_integer || exact > 2147483647;
  return overflow ? na_integer : static_cast<i32>(exact);
}

template <class T>
GPUVEC_FN T add_integer(bool& overflow, T a, T b) {
  return checked_integer(overflow, a, b, i64{a} + b);
}

template <class T>
GPUVEC_FN T subtract_integer(bool& overflow, T a, T b) {
  return checked_integer(overflow, a, b, i64{a} - b);
}

template <class T>
GPUVEC_FN T multiply_integer(bool& overflow, T a, T b) {
  return checked_integer(overflow, a, b, i64{a} * b);
}

template <class T>
GPUVEC_FN i32 unless_missing(T a, T b, bool answer) {
  return is_na(a) || is_na(b) ? na_integer : static_cast<i32>(answer);
}

template <class T>
GPUVEC_FN bool same_number(T a, T b) {
  if constexpr (is_complex<T>) {
    return a.re == b.re && a.im == b.im;
  } else {
    return a == b;
  }
}

template <class T>
GPUVEC_FN i32 equal(T a, T b) {
  return unless_missing(a, b, same_number(a, b));
}

template <class T>
GPUVEC_FN i32 not_equal(T a, T b) {
  return unless_missing(a, b, !same_number(a, b));
}

template <class T>
GPUVEC_FN i32 less(T a, T b) {
  return unless_missing(a, b, a < b);
}

template <class T>
GPUVEC_FN i32 less_equal(T a, T b) {
  return unless_missing(a, b, a <= b);
}

template <class T>
GPUVEC_FN i32 greater(T a, T b) {
  return unless_missing(a, b, a > b);
}

template <class T>
GPUVEC_FN i32 greater_equal(T a, T b) {
  return unless_missing(a, b, a >= b);
}

}  // namespace gpuvec::ops
