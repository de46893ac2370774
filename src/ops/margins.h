// Reductions along one axis of an array. A total starts as all zero bytes, takes elements with
// add(), and another total's with merge(). Adding its value() and its remainder()
// to another total loses nothing.
#pragma once

#include "ops/accumulators.h"

namespace gpuvec {
namespace ops {

struct MarginSum {
  CompensatedSum sum;

  GPUVEC_FN void add(f64 x) { sum.add(x); }
  GPUVEC_FN void merge(const MarginSum& other) { sum.merge(other.sum); }
  GPUVEC_FN f64 value() const { return sum.value(); }
  GPUVEC_FN f64 remainder() const {
    return is_finite(value()) ? exact_sum(sum.high, sum.low).low : 0;
  }
};

// Rounds after each addition, as the loops in R's dist() do. Its strands are never divided.
struct MarginRoundedSum {
  f64 sum;

  GPUVEC_FN void add(f64 x) { sum += x; }
  GPUVEC_FN void merge(const MarginRoundedSum& other) { sum += other.sum; }
  GPUVEC_FN f64 value() const { return sum; }
  static GPUVEC_FN f64 remainder() { return 0; }
};

// NA outweighs NaN, and both outweigh any number. Zero bytes stand for -Inf.
struct MarginMaximum {
  u64 bits;

  GPUVEC_FN void add(f64 x) {
    const f64 held = value();
    if (x > held || (is_na(x) && (!is_na(held) || has_na_mark(x)))) {
      bits = bit_cast<u64>(x) ^ bit_cast<u64>(remainder());
    }
  }
  GPUVEC_FN void merge(const MarginMaximum& other) { add(other.value()); }
  GPUVEC_FN f64 value() const { return bit_cast<f64>(bits ^ bit_cast<u64>(remainder())); }
  static GPUVEC_FN f64 remainder() { return -infinity<f64>(); }
};

}  // namespace ops

#define GPUVEC_MARGINS(X) X(MarginSum) X(MarginRoundedSum) X(MarginMaximum)

enum class Margin : u8 {
#define GPUVEC_ROW(name) name,
  GPUVEC_MARGINS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

// The elements lie in sheets, one after another. Strand k of a sheet holds its elements k,
// k + width, and so on. So neighbouring strands read neighbouring memory.
struct Strands {
  static constexpr i64 narrow = 512;

  i64 sheet, width;
  // A power of two: the threads of a GPU that share a strand. With more than one, the strands of a
  // sheet make one total in the end, and so may trade elements.
  int lanes;
  // Whether a later pass merges the totals. Each sheet's are then followed by their remainders.
  bool partial;

  GPUVEC_FN i64 length() const { return (sheet + width - 1) / width; }

  template <class Total>
  GPUVEC_FN void write(f64* output, i64 of_sheet, i64 strand, const Total& total) const {
    f64* place = output + of_sheet * (partial ? 2 * width : width) + strand;
    *place = total.value();
    if (partial) place[width] = total.remainder();
  }
};

#ifndef __CUDACC_RTC__
// Calls visit(Tag<Total>).
template <class Visitor>
void with_margin(Margin margin, Visitor&& visit) {
  switch (margin) {
#define GPUVEC_ROW(name) \
  case Margin::name:     \
    return visit(Tag<ops::name>{});
    GPUVEC_MARGINS(GPUVEC_ROW)
#undef GPUVEC_ROW
  }
}
#endif

}  // namespace gpuvec
