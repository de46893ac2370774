// Random draws as pure functions of a key and a position.
#pragma once

#include "ops/missing.h"

namespace gpuvec::ops {

struct PhiloxWords {
  u32 a, b, c, d;
};

GPUVEC_FN u32 high_product(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);  // The portable form costs the GPU a further addition.
#else
  return static_cast<u32>(u64{a} * b >> 32);
#endif
}

// Philox4x32-10: Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
// (2011).
GPUVEC_FN PhiloxWords philox(PhiloxWords words, u64 key) {
  auto key_low = static_cast<u32>(key);
  auto key_high = static_cast<u32>(key >> 32);
#ifdef __CUDA_ARCH__
#pragma unroll
#elif !defined(__CUDACC__)
#pragma GCC unroll 10
#endif
  for (int round = 0; round < 10; ++round) {
    constexpr u32 left = 0xD2511F53U;
    constexpr u32 right = 0xCD9E8D57U;
    words = {high_product(right, words.c) ^ words.b ^ key_low, right * words.c,
             high_product(left, words.a) ^ words.d ^ key_high, left * words.a};
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return words;
}

struct RandomBits {
  u64 first, second;
};

GPUVEC_FN RandomBits philox_bits(i64 key, u64 low_counter, u32 third = 0, u32 fourth = 0) {
  const PhiloxWords words =
      philox({static_cast<u32>(low_counter), static_cast<u32>(low_counter >> 32), third, fourth},
             static_cast<u64>(key));
  return {(u64{words.b} << 32) | words.a, (u64{words.d} << 32) | words.c};
}

// Neighbours share a counter, so a compiled kernel runs Philox once for each pair of them.
GPUVEC_FN RandomBits bits_of_pair(i64 key, i64 position) {
  return philox_bits(key, static_cast<u64>(position) >> 1);
}

GPUVEC_FN u64 random_bits(i64 key, i64 position) {
  const RandomBits bits = bits_of_pair(key, position);
  return (position & 1) == 0 ? bits.first : bits.second;
}

// Further bits for one element, so that its rejections touch no other.
class Attempts {
 public:
  GPUVEC_FN Attempts(i64 key, i64 position) : key_(key), position_(position) {}

  // No sampler rejects half of its attempts. The limit is there so that no kernel can hang.
  GPUVEC_FN bool remain() const { return made_ < 4096; }
  GPUVEC_FN RandomBits next() { return philox_bits(key_, static_cast<u64>(position_), ++made_); }

 private:
  i64 key_, position_;
  u32 made_ = 0;
};

// The top 52 bits (23 in single precision) pick one of as many equal cells of (0, 1), and the
// result is that cell's midpoint. The subtraction is exact.
template <class T = f64>
GPUVEC_FN T unit(u64 bits) {
  if constexpr (type_of<T> == Type::f64) {
    return bit_cast<f64>(0x3FF0000000000000ULL | (bits >> 12)) - (1 - 0x1p-53);
  } else {
    return bit_cast<f32>(0x3F800000U | static_cast<u32>(bits >> 41)) - (1 - 0x1p-24F);
  }
}

template <class T>
GPUVEC_FN T uniform(i64 key, i64 position) {
  return unit<T>(random_bits(key, position));
}

// Stretches a draw from (0, 1) to (low, high).
template <class T>
GPUVEC_FN T stretch(bool& invalid, T draw, T low, T high) {
  invalid = !is_finite(low) || !is_finite(high) || high < low;
  if (invalid) return not_a_number<T>();
  const T width = high - low;
  const T value = is_finite(width) ? low + width * draw : low * (1 - draw) + high * draw;
  // Rounding can land on an end.
  if (value <= low) return nextafter(low, high);
  return value >= high ? nextafter(high, low) : value;
}

// A sampler gives NaN for invalid parameters. One of these two comes last, and warns of it.
template <class T>
GPUVEC_FN T checked_draw(bool& invalid, T draw) {
  invalid = is_na(draw);
  return invalid ? not_a_number<T>() : draw;
}

template <class T>
GPUVEC_FN i32 checked_count(bool& invalid, T draw) {
  invalid = !(draw <= 2147483647);
  return invalid ? na_integer : static_cast<i32>(draw);
}

}  // namespace gpuvec::ops
