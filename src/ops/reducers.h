// Reductions. A reducer starts as all zero bytes, takes elements with add(), and takes another
// reducer's elements with merge().
#pragma once

#include "ops/accumulators.h"
#include "ops/order.h"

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

struct RealSum {
  using Element = f64;
  CompensatedSum sum;
  MissingValues missing;

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) {
      missing.add(x);
    } else {
      sum.add(x);
    }
  }

  GPUVEC_FN void merge(const RealSum& other) {
    sum.merge(other.sum);
    missing.merge(other.missing);
  }
};

// One element of each of several expressions. In a compiled kernel `count` is a constant.
struct Terms {
  static constexpr int most = 8;
  int count;
  f64 at[most];
};

// Several sums in one pass. One that is finite has the bits of a RealSum.
struct Sums {
  using Element = Terms;
  CompensatedSum of[Terms::most];

  GPUVEC_FN void add(const Terms& terms) {
    for (int k = 0; k < Terms::most; ++k) {
      if (k < terms.count) of[k].add(terms.at[k]);
    }
  }

  GPUVEC_FN void merge(const Sums& other) {
    for (int k = 0; k < Terms::most; ++k) of[k].merge(other.of[k]);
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

// The ends are kept as their bits' difference from an infinity's, so that zeros mean "none yet"
// and add() needs no test for that.
struct Extremes {
  using Element = f64;
  u64 lowest_bits, highest_bits;
  MissingValues missing;

  GPUVEC_FN f64 lowest() const {
    return bit_cast<f64>(lowest_bits ^ bit_cast<u64>(infinity<f64>()));
  }
  GPUVEC_FN f64 highest() const {
    return bit_cast<f64>(highest_bits ^ bit_cast<u64>(-infinity<f64>()));
  }
  GPUVEC_FN bool found_any() const { return lowest() <= highest(); }

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) missing.add(x);
    include(x, x);
  }

  GPUVEC_FN void merge(const Extremes& other) {
    include(other.lowest(), other.highest());
    missing.merge(other.missing);
  }

  GPUVEC_FN void include(f64 low, f64 high) {
    if (low < lowest()) lowest_bits = bit_cast<u64>(low) ^ bit_cast<u64>(infinity<f64>());
    if (high > highest()) highest_bits = bit_cast<u64>(high) ^ bit_cast<u64>(-infinity<f64>());
  }
};

struct Product {
  using Element = f64;
  ScaledProduct product;
  MissingValues missing;

  GPUVEC_FN void add(f64 x) {
    if (is_na(x)) {
      missing.add(x);
    } else {
      product.add(x);
    }
  }

  GPUVEC_FN void merge(const Product& other) {
    product.merge(other.product);
    missing.merge(other.missing);
  }
};

// How many elements lie in each zone of ops/order.h. The last zone has the rest.
struct Tally {
  using Element = i32;
  i64 counts[zones - 1];

  GPUVEC_FN void add(i32 zone) {
    for (int k = 0; k < zones - 1; ++k) counts[k] += static_cast<i64>(zone == k);
  }

  GPUVEC_FN void merge(const Tally& other) {
    for (int k = 0; k < zones - 1; ++k) counts[k] += other.counts[k];
  }
};

// Skips missing values. One reducer must be given its positions in rising order.
struct FirstMaximum {
  using Element = f64;
  f64 highest;
  i64 index;  // from one; zero while there is none

  GPUVEC_FN void add(f64 x, i64 position) {
    if (index == 0 ? is_na(x) == 0 : x > highest) *this = {x, position + 1};
  }

  GPUVEC_FN void merge(const FirstMaximum& other) {
    const bool wins = other.highest > highest || (other.highest == highest && other.index < index);
    if (other.index != 0 && (index == 0 || wins)) *this = other;
  }
};

// Hands an element to any reducer, whether or not that needs its position.
template <class Reducer>
GPUVEC_FN void feed(Reducer& reducer, typename Reducer::Element x, i64 /*position*/) {
  reducer.add(x);
}
GPUVEC_FN void feed(FirstMaximum& reducer, f64 x, i64 position) { reducer.add(x, position); }

}  // namespace ops

#define GPUVEC_REDUCERS(X) \
  X(IntegerSum)            \
  X(RealSum)               \
  X(Sums) X(ComplexSum) X(Extremes) X(Product) X(ScaledComplexProduct) X(Tally) X(FirstMaximum)

enum class Reduction : u8 {
#define GPUVEC_ROW(name) name,
  GPUVEC_REDUCERS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

constexpr int max_reducer_bytes = 128;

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
