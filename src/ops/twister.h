// The Mersenne Twister of Matsumoto and Nishimura (1998), and what R makes of its words.
#pragma once

#include "ops/normal.h"

namespace gpuvec::ops {

// The words of a state. A *twist* makes the next so many.
constexpr int twister_words = 624;
constexpr int twister_lag = 397;

// Word k + 624 of the sequence, from words k, k + 1 and k + 397.
GPUVEC_FN u32 twisted(u32 word, u32 next, u32 lagged) {
  const u32 joined = (word & 0x80000000U) | (next & 0x7FFFFFFFU);
  return lagged ^ (joined >> 1) ^ ((0U - (joined & 1U)) & 0x9908B0DFU);
}

// The generator's output for one word.
GPUVEC_FN u32 tempered(u32 word) {
  word ^= word >> 11;
  word ^= (word << 7) & 0x9D2C5680U;
  word ^= (word << 15) & 0xEFC60000U;
  return word ^ word >> 18;
}

// R's uniform draw from one word. It is never 0.
template <class T>
GPUVEC_FN f64 twister_uniform(T word) {
  const u32 bits = tempered(static_cast<u32>(word));
  return bits == 0 ? 0.5 * 2.328306437080797e-10 : static_cast<f64>(bits) * 0x1p-32;
}

// R's normal draw by inversion, which joins two uniforms for the sake of the tails.
template <class T>
GPUVEC_FN f64 twister_normal(T first, T second) {
  const f64 p = (floor(twister_uniform(first) * 0x1p27) + twister_uniform(second)) * 0x1p-27;
  const f64 q = p - 0.5;
  if (fabs(q) <= 0.425) return central_qnorm(q);
  return copysign(outer_qnorm(-log(q < 0 ? p : 0.5 - p + 0.5)), q);
}

// The binomial count at which the probabilities first pass `u`: algorithm BINV of Kachitvichyanukul
// and Schmeiser (1988). It counts the rarer outcome.
template <class T>
GPUVEC_FN T inverted_binomial(T u, T size, T probability) {
  const T rarer = probability > 0.5 ? 1 - probability : probability;
  const T odds = rarer / (1 - rarer);
  T mass = size == 1 ? 1 - rarer : pow(1 - rarer, size);
  T count = 0;
  while (u >= mass && count < size) {
    u -= mass;
    count += 1;
    mass *= odds * (size + 1) / count - odds;
  }
  return probability > 0.5 ? size - count : count;
}

}  // namespace gpuvec::ops
