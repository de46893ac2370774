// The machine types. Everything in ops/ compiles under g++, nvcc and NVRTC; NVRTC has no
// standard headers, so nothing here may use std::.
#pragma once

#ifndef __CUDACC_RTC__
#include <math.h>    // NOLINT(modernize-deprecated-headers): the global names, as on the device
#include <string.h>  // NOLINT(modernize-deprecated-headers)
#endif

#if defined(__CUDACC_RTC__)
#define GPUVEC_FN __device__ inline
#elif defined(__CUDACC__)
#define GPUVEC_FN __host__ __device__ inline
#else
#define GPUVEC_FN inline
#endif

// For long functions with several callers, whose copies would only lengthen the build.
#if defined(__CUDACC_RTC__)
#define GPUVEC_LONG_FN __device__ __noinline__ inline
#elif defined(__CUDACC__)
#define GPUVEC_LONG_FN __host__ __device__ __noinline__ inline
#else
#define GPUVEC_LONG_FN inline
#endif

// Before a long loop of few turns, which unrolling would only make slow to compile.
#ifdef __CUDA_ARCH__
#define GPUVEC_ROLLED _Pragma("unroll 1")
#else
#define GPUVEC_ROLLED
#endif

// For an operation that needs many registers. A compiled kernel inlines it, to hoist its set-up out
// of the loop. The interpreter calls it, so that other operations need not save as many.
#if defined(__CUDACC_RTC__)
#define GPUVEC_HEAVY_FN GPUVEC_FN
#else
#define GPUVEC_HEAVY_FN GPUVEC_LONG_FN
#endif

namespace gpuvec {

using u8 = unsigned char;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

template <class T>
struct Complex {
  T re, im;
};
using c64 = Complex<f32>;
using c128 = Complex<f64>;

template <class T>
struct PartOf {
  using type = T;
};
template <class T>
struct PartOf<Complex<T>> {
  using type = T;
};
// The type of a number's real part.
template <class T>
using Part = typename PartOf<T>::type;

// i32 holds R's integers and logicals. i64 holds positions and keys, and has no NA.
#define GPUVEC_TYPES(X) X(i32) X(i64) X(f32) X(f64) X(c64) X(c128)

enum class Type : u8 {
#define GPUVEC_ROW(T) T,
  GPUVEC_TYPES(GPUVEC_ROW)
#undef GPUVEC_ROW
};
constexpr int type_count = static_cast<int>(Type::c128) + 1;

template <class T>
struct TypeOf;
#define GPUVEC_ROW(T)                      \
  template <>                              \
  struct TypeOf<T> {                       \
    static constexpr Type value = Type::T; \
  };
GPUVEC_TYPES(GPUVEC_ROW)
#undef GPUVEC_ROW

template <class T>
constexpr Type type_of = TypeOf<T>::value;
template <class T>
constexpr bool is_complex = type_of<T> == Type::c64 || type_of<T> == Type::c128;

// Carries a type to a generic lambda.
template <class T>
struct Tag {
  using type = T;
};

template <class Visitor>
GPUVEC_FN void with_type(Type type, Visitor&& visit) {
  switch (type) {
#define GPUVEC_ROW(T) \
  case Type::T:       \
    return visit(Tag<T>{});
    GPUVEC_TYPES(GPUVEC_ROW)
#undef GPUVEC_ROW
  }
}

// The value whose bytes start at `bytes`.
template <class T>
GPUVEC_FN T read_as(const void* bytes) {
  T value;
  memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

template <class To, class From>
GPUVEC_FN To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
  return read_as<To>(static_cast<const void*>(&from));
}

}  // namespace gpuvec
