// R's NA and gpuvec's random draws, for users' kernels. It compiles under NVRTC, nvcc and g++.
// What lies in gpuvec/ is not public.
#pragma once

#include "gpuvec/ops/missing.h"
#include "gpuvec/ops/random_counts.h"
#include "gpuvec/ops/random_gamma.h"

namespace gpuvec {

// As R's functions of these names, for int, float, double and Complex<T>. Logicals are ints.
using ops::is_finite;
using ops::is_infinite;
using ops::is_na;
using ops::is_nan;
// na<double>() is NA_real_, and na<int>() is NA_integer_ and NA.
using ops::na;

// A draw is a function of the key and a position from 0, so threads need no state. Give each draw
// a position of its own, or take it from another stream(). Invalid parameters give NaN.
class Random {
 public:
  GPUVEC_FN explicit Random(long long key) : key_(key) {}

  // Draws that are independent of this one's, and of those of every other `number`.
  GPUVEC_FN Random stream(unsigned long long number) const {
    constexpr u32 for_streams = 0xFFFFFFFFU;  // No draw has this counter word.
    return Random(static_cast<i64>(ops::philox_bits(key_, number, 0, for_streams).first));
  }

  GPUVEC_FN unsigned long long bits(long long position) const {
    return ops::random_bits(key_, position);
  }
  // Within (0, 1).
  GPUVEC_FN double uniform(long long position) const { return ops::uniform<f64>(key_, position); }
  GPUVEC_FN double normal(long long position) const {
    return ops::draw_normal<f64>(key_, position);
  }
  GPUVEC_FN double exponential(long long position, double rate = 1) const {
    return ops::draw_exponential(key_, position, 1 / rate);
  }
  GPUVEC_FN double gamma(long long position, double shape, double rate = 1) const {
    return ops::draw_gamma(key_, position, shape, 1 / rate);
  }
  GPUVEC_FN double beta(long long position, double shape1, double shape2) const {
    return ops::draw_beta(key_, position, shape1, shape2);
  }
  GPUVEC_FN double poisson(long long position, double mean) const {
    return ops::draw_poisson(key_, position, mean);
  }
  GPUVEC_FN double binomial(long long position, double size, double prob) const {
    return ops::draw_binomial(key_, position, size, prob);
  }

 private:
  long long key_;
};

}  // namespace gpuvec
