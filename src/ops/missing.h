// R's NA, and the tests for values that are not ordinary numbers.
#pragma once

#include "ops/types.h"

namespace gpuvec::ops {

constexpr i32 na_integer = -2147483647 - 1;

// R marks NA with this number in a NaN's payload. Single precision uses the same mark.
constexpr u32 na_mark = 1954;

template <class T>
GPUVEC_FN T na() {
  if constexpr (type_of<T> == Type::f64) {
    return bit_cast<f64>(0x7FF0000000000000ULL | na_mark);
  } else if constexpr (type_of<T> == Type::f32) {
    return bit_cast<f32>(0x7FC00000U | na_mark);
  } else if constexpr (is_complex<T>) {
    return {na<Part<T>>(), na<Part<T>>()};
  } else {
    return na_integer;
  }
}

template <class T>
GPUVEC_FN T not_a_number() {
  return static_cast<T>(bit_cast<f32>(0x7FC00000U));
}

template <class T>
GPUVEC_FN T infinity() {
  return static_cast<T>(bit_cast<f32>(0x7F800000U));
}

// Tell NA from the other NaNs. The argument must be a NaN.
GPUVEC_FN bool has_na_mark(f64 x) { return static_cast<u32>(bit_cast<u64>(x)) == na_mark; }
GPUVEC_FN bool has_na_mark(f32 x) { return (bit_cast<u32>(x) & 0x3FFFFFU) == na_mark; }

template <class T>
GPUVEC_FN i32 is_na(T x) {
  if constexpr (is_complex<T>) {
    return is_na(x.re) | is_na(x.im);
  } else if constexpr (type_of<T> == Type::i32) {
    return x == na_integer;
  } else if constexpr (type_of<T> == Type::i64) {
    return 0;
  } else {
    return x != x;
  }
}

template <class T>
GPUVEC_FN i32 is_nan(T x) {
  if constexpr (is_complex<T>) {
    return is_nan(x.re) | is_nan(x.im);
  } else if constexpr (type_of<T> == Type::i32) {
    return 0;
  } else {
    return is_na(x) && !has_na_mark(x);
  }
}

template <class T>
GPUVEC_FN i32 is_infinite(T x) {
  if constexpr (is_complex<T>) {
    return is_infinite(x.re) | is_infinite(x.im);
  } else if constexpr (type_of<T> == Type::i32) {
    return 0;
  } else {
    return fabs(x) == infinity<T>();
  }
}

template <class T>
GPUVEC_FN i32 is_finite(T x) {
  return !is_na(x) && !is_infinite(x);
}

// What R's functions of two arguments give if either is missing.
template <class T>
GPUVEC_FN T either_missing(T x, T y) {
  const bool marked = (is_na(x) && has_na_mark(x)) || (is_na(y) && has_na_mark(y));
  return marked ? na<T>() : not_a_number<T>();
}

// Whether either part is NA, and not just NaN.
template <class T>
GPUVEC_FN bool has_na_part(Complex<T> z) {
  return has_na_mark(either_missing(z.re, z.im));
}

// Makes both parts missing where one is, so that na.rm drops the whole number.
template <class T>
GPUVEC_FN T spread_missing(T z) {
  return is_na(z) ? na<T>() : z;
}

}  // namespace gpuvec::ops
