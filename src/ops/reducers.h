// Reductions. A reducer starts as all zero bytes, takes elements with add(), and takes another
// reducer's elements with merge().
#pragma once

#include "ops/power.h"

namespace gpuvec {
namespace ops {

// The exact sum is carry * 2^32 + total. Only merge() carries, so one reducer may add() up to
// 2^31 elements between merges.
struct IntegerSum {
  using Element = i32;
  i64 total, carry, missing;

  GPUVEC_FN void add(i32 x) {
    if (is_na(x)) {
      ++missing;
    } else {
      total += x;
    }
  }

  GPUVEC_FN void merge(const IntegerSum& other) {
    total += other.total;
    carry += other.carry + (total >> 32);
    total &= 0xFFFFFFFF;
    missing += other.missing;
  }
};

// NaNs are counted, not reduced, so one kernel serves both values of na.rm.
struct MissingValues {
  i64 count, marked_na;

  GPUVEC_FN void add(f64 nan) {
    ++count;
    marked_na |= static_cast<i64>(has_na_mark(nan));
  }

  GPUVEC_FN void merge(const MissingValues& other) {
    count += other.count;
    marked_na |= other.marked_na;
  }

  GPUVEC_FN f64 value() const { return marked_na != 0 ? na<f64>() : not_a_number<f64>(); }
};

// Knuth's two-sum keeps the rounding errors of `high` in `low`.
struct RealSum {
  using Element = f64;
  f64 high, low;
  MissingValues missing;

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) {
      missing.add(x);
    } else {
      accumulate(x);
    }
  }

  GPUVEC_FN void merge(const RealSum& other) {
    accumulate(other.high);
    low += other.low;
    missing.merge(other.missing);
  }

  GPUVEC_FN void accumulate(f64 x) {
    const f64 sum = high + x;
    const f64 absorbed = sum - high;
    low += (high - (sum - absorbed)) + (x - absorbed);
    high = sum;
  }
};

struct ComplexSum {
  using Element = c128;
  RealSum re, im;

  GPUVEC_FN void add(c128 z) {
    re.add(z.re);
    im.add(z.im);
  }

  GPUVEC_FN void merge(const ComplexSum& other) {
    re.merge(other.re);
    im.merge(other.im);
  }
};

struct Extremes {
  using Element = f64;
  f64 lowest, highest;
  i64 started;
  MissingValues missing;

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) {
      missing.add(x);
    } else {
      include(x, x);
    }
  }

  GPUVEC_FN void merge(const Extremes& other) {
    if (other.started != 0) include(other.lowest, other.highest);
    missing.merge(other.missing);
  }

  GPUVEC_FN void include(f64 low, f64 high) {
    if (started == 0 || low < lowest) lowest = low;
    if (started == 0 || high > highest) highest = high;
    started = 1;
  }
};

// The product is mantissa * 2^exponent, so no partial product overflows or underflows.
struct Product {
  using Element = f64;
  DoubleDouble mantissa;
  i64 exponent;
  i64 started;
  MissingValues missing;

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) return missing.add(x);
    int power = 0;
    const f64 fraction = is_finite(x) ? frexp(x, &power) : x;
    multiply({fraction, 0}, power);
  }

  GPUVEC_FN void merge(const Product& other) {
    if (other.started != 0) multiply(other.mantissa, other.exponent);
    missing.merge(other.missing);
  }

  GPUVEC_FN void multiply(DoubleDouble factor, i64 power) {
    if (started == 0) mantissa = {1, 0};
    started = 1;
    exponent += power;
    const f64 plain = mantissa.high * factor.high;
    // Zero and infinity have no rounding error to carry, and would make it NaN.
    mantissa =
        plain == 0 || !is_finite(plain) ? DoubleDouble{plain, 0} : wide_product(mantissa, factor);
    if (fabs(mantissa.high) < 0x1p-256) {
      mantissa = {mantissa.high * 0x1p256, mantissa.low * 0x1p256};
      exponent -= 256;
    }
  }
};

}  // namespace ops

#define GPUVEC_REDUCERS(X) X(IntegerSum) X(RealSum) X(ComplexSum) X(Extremes) X(Product)

enum class Reduction : u8 {
#define GPUVEC_ROW(name) name,
  GPUVEC_REDUCERS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

constexpr int max_reducer_bytes = 64;

template <class Reducer>
struct ReductionOf;
#define GPUVEC_ROW(name)                                                              \
  template <>                                                                         \
  struct ReductionOf<ops::name> {                                                     \
    static_assert(sizeof(ops::name) <= max_reducer_bytes, "raise max_reducer_bytes"); \
    static constexpr Reduction value = Reduction::name;                               \
  };
GPUVEC_REDUCERS(GPUVEC_ROW)
#undef GPUVEC_ROW

#ifndef __CUDACC_RTC__
// Calls visit(Tag<Reducer>).
template <class Visitor>
void with_reducer(Reduction reduction, Visitor&& visit) {
  switch (reduction) {
#define GPUVEC_ROW(name) \
  case Reduction::name:  \
    return visit(Tag<ops::name>{});
    GPUVEC_REDUCERS(GPUVEC_ROW)
#undef GPUVEC_ROW
  }
}
#endif

}  // namespace gpuvec
