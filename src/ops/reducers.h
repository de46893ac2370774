// Reductions. A reducer starts as all zero bytes, takes elements with add(), and takes another
// reducer's elements with merge().
#pragma once

#include "ops/missing.h"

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

// Knuth's two-sum keeps the rounding errors of `high` in `low`. NaNs are counted, not added, so
// one kernel serves both values of na.rm.
struct RealSum {
  using Element = f64;
  f64 high, low;
  i64 missing, marked_na;

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) {
      ++missing;
      marked_na |= static_cast<i64>(has_na_mark(x));
    } else {
      accumulate(x);
    }
  }

  GPUVEC_FN void merge(const RealSum& other) {
    accumulate(other.high);
    low += other.low;
    missing += other.missing;
    marked_na |= other.marked_na;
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

}  // namespace ops

#define GPUVEC_REDUCERS(X) X(IntegerSum) X(RealSum) X(ComplexSum)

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
