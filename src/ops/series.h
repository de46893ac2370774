// Series for the samplers and the normal distribution. Unlike the library's functions they have no
// branches, so a compiler can share work between the two elements of a pair.
#pragma once

#include "ops/types.h"

namespace gpuvec::ops {

template <class T>
constexpr bool is_double = type_of<T> == Type::f64;

// Fused only on the GPU: a build for any x86 has to call a function for it.
template <class T>
GPUVEC_FN T multiply_add(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

// A compiled kernel fetches a constant in one instruction, and builds a literal in two.
#if defined(__CUDACC_RTC__)
#define GPUVEC_TABLE __constant__
#elif defined(__CUDACC__)
#define GPUVEC_TABLE __device__ constexpr
#else
#define GPUVEC_TABLE inline constexpr
#endif

// The polynomial with these coefficients, which start with the constant.
template <int Power = 0, int Count>
GPUVEC_FN f64 horner(const f64 (&coefficients)[Count], f64 x) {
  if constexpr (Power == Count - 1) {
    return coefficients[Power];
  } else {
    return multiply_add(x, horner<Power + 1>(coefficients, x), coefficients[Power]);
  }
}

// The next two take positive numbers far from the ends of the range. The GPU refines its 20-bit
// estimate in one step of third order, and is then a unit or two off in the last place. Correct
// rounding would take twice the instructions, and a branch.
GPUVEC_FN f64 plain_quotient(f64 numerator, f64 x) {
#ifdef __CUDA_ARCH__
  f64 estimate = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  const f64 error = fma(-x, estimate, 1.0);
  const f64 quotient = numerator * estimate;
  return fma(quotient, fma(error, error, error), quotient);
#else
  return numerator / x;
#endif
}

GPUVEC_FN f64 plain_sqrt(f64 x) {
#ifdef __CUDA_ARCH__
  f64 inverse = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const f64 root = x * inverse;
  const f64 error = fma(-root, inverse, 1.0);
  return fma(root * error, fma(error, 0.375, 0.5), root);
#else
  return sqrt(x);
#endif
}

constexpr f64 atanh_tail_limit = 0.172;

// (atanh(v) - v) / v^3, from the square of v, for |v| up to atanh_tail_limit.
template <class T, int Power = 3>
GPUVEC_FN T atanh_tail(T square) {
  constexpr auto coefficient = static_cast<T>(1.0 / Power);
  if constexpr (Power == (is_double<T> ? 21 : 11)) {
    return coefficient;
  } else {
    return multiply_add(square, atanh_tail<T, Power + 2>(square), coefficient);
  }
}

// The logarithm of a positive number that is neither subnormal nor infinite.
GPUVEC_FN f64 plain_log(f64 x) {
  constexpr i64 root_of_half = 0x3FE6A09E00000000LL;
  constexpr f64 log_of_two = 0.693147180559945309;
  const i64 exponent = (bit_cast<i64>(x) - root_of_half) >> 52;
  const auto near_one = bit_cast<f64>(bit_cast<i64>(x) - exponent * (i64{1} << 52));
  const f64 v = plain_quotient(near_one - 1, near_one + 1);
  const f64 square = v * v;
  return multiply_add<f64>(static_cast<i32>(exponent), log_of_two,
                           2 * multiply_add(v * square, atanh_tail(square), v));
}

// Taylor's series of cos(x) from Power 0, or of sin(x) / x from Power 1, for |x| up to pi / 4.
template <int Power, class T>
GPUVEC_FN T circular_series(T square, f64 coefficient = 1) {
  if constexpr (Power >= (is_double<T> ? 15 : 8)) {
    return static_cast<T>(coefficient);
  } else {
    const T rest = circular_series<Power + 2>(square, -coefficient / ((Power + 1) * (Power + 2)));
    return multiply_add(square, rest, static_cast<T>(coefficient));
  }
}

}  // namespace gpuvec::ops
