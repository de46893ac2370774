// Running totals. A scanner starts as all zero bytes, takes elements in order with add(), takes a
// scanner of the elements that follow with merge(), and gives the total so far with value().
#pragma once

#include "ops/accumulators.h"

namespace gpuvec {
namespace ops {

// No sum of fewer than 2^63 smaller numbers can overflow.
GPUVEC_FN bool is_huge(f64 x) { return fabs(x) >= 0x1p960 && is_finite(x); }

struct RunningSum : CompensatedSum {
  using Element = f64;
};

struct RunningComplexSum {
  using Element = c128;
  CompensatedSum re, im;

  GPUVEC_FN void add(c128 z) {
    re.add(z.re);
    im.add(z.im);
  }

  GPUVEC_FN void merge(const RunningComplexSum& later) {
    re.merge(later.re);
    im.merge(later.im);
  }

  GPUVEC_FN c128 value() const { return {re.value(), im.value()}; }
};

// NA from the first missing element on, and from the first total that is no integer.
struct RunningIntegerSum {
  using Element = i32;
  i64 total;
  i64 lowest, highest;  // of the totals so far
  i64 stopped;

  GPUVEC_FN void add(i32 x) {
    merge(is_na(x) ? RunningIntegerSum{0, 0, 0, 1} : RunningIntegerSum{x, x, x, 0});
  }

  GPUVEC_FN void merge(const RunningIntegerSum& later) {
    if (stopped != 0) return;
    if (total + later.lowest < lowest) lowest = total + later.lowest;
    if (total + later.highest > highest) highest = total + later.highest;
    total += later.total;
    // So wide a range overflows whatever came before, and stopping keeps `total` within 64 bits.
    stopped = static_cast<i64>(later.stopped != 0 || highest - lowest > i64{1} << 33);
  }

  GPUVEC_FN bool overflowed() const { return lowest <= na_integer || highest > 2147483647; }
  GPUVEC_FN i32 value() const {
    return stopped != 0 || overflowed() ? na_integer : static_cast<i32>(total);
  }
};

// The first missing value stays. Of two that tie, such as 0 and -0, R takes the later.
template <class T, bool Highest>
struct RunningExtreme {
  using Element = T;
  T extreme;
  T started;

  GPUVEC_FN void add(T x) {
    const bool stays = is_na(extreme) || (!is_na(x) && (Highest ? extreme > x : extreme < x));
    if (started == 0 || !stays) extreme = x;
    started = 1;
  }

  GPUVEC_FN void merge(const RunningExtreme& later) {
    if (later.started != 0) add(later.extreme);
  }

  GPUVEC_FN T value() const { return extreme; }
};
using RunningMaximum = RunningExtreme<f64, true>;
using RunningMinimum = RunningExtreme<f64, false>;
using RunningIntegerMaximum = RunningExtreme<i32, true>;
using RunningIntegerMinimum = RunningExtreme<i32, false>;

// Running totals of many runs in one pass. An element's real part is its value, and an imaginary
// part marks the start of a run.
template <class Scanner>
struct ByRuns {
  using Element = c128;
  Scanner run;
  i64 restarted;

  GPUVEC_FN void add(c128 z) {
    if (z.im != 0) *this = {{}, 1};
    run.add(z.re);
  }

  GPUVEC_FN void merge(const ByRuns& later) {
    if (later.restarted != 0) {
      *this = later;
    } else {
      run.merge(later.run);
    }
  }

  GPUVEC_FN c128 value() const { return {run.value(), 0}; }
};
using SumByRuns = ByRuns<RunningSum>;
using ProductByRuns = ByRuns<ScaledProduct>;
using MaximumByRuns = ByRuns<RunningMaximum>;

// Whether a partial total with `x` in it could overflow where R's long double would not.
template <class Scanner>
GPUVEC_FN bool risks_overflow(const Scanner& /*scanner*/, typename Scanner::Element /*x*/) {
  return false;
}
GPUVEC_FN bool risks_overflow(const RunningSum& /*scanner*/, f64 x) { return is_huge(x); }
GPUVEC_FN bool risks_overflow(const RunningComplexSum& /*scanner*/, c128 z) {
  return is_huge(z.re) || is_huge(z.im);
}

}  // namespace ops

// X(scanner in ops::, name in R)
#define GPUVEC_SCANNERS(X)           \
  X(RunningSum, "cumsum")            \
  X(RunningComplexSum, "cumsum")     \
  X(RunningIntegerSum, "cumsum")     \
  X(ScaledProduct, "cumprod")        \
  X(ScaledComplexProduct, "cumprod") \
  X(RunningMaximum, "cummax")        \
  X(RunningIntegerMaximum, "cummax") \
  X(RunningMinimum, "cummin")        \
  X(RunningIntegerMinimum, "cummin") \
  X(SumByRuns, "sum by runs")        \
  X(ProductByRuns, "prod by runs")   \
  X(MaximumByRuns, "max by runs")

enum class Scan : u8 {
#define GPUVEC_ROW(name, r_name) name,
  GPUVEC_SCANNERS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

// The host waits for these scans, to learn whether they did.
GPUVEC_FN bool may_overflow(Scan scan) {
  return scan == Scan::RunningSum || scan == Scan::RunningComplexSum ||
         scan == Scan::RunningIntegerSum;
}

constexpr int max_scanner_bytes = 48;

#ifndef __CUDACC_RTC__
// Calls visit(Tag<Scanner>).
template <class Visitor>
void with_scanner(Scan scan, Visitor&& visit) {
  switch (scan) {
#define GPUVEC_ROW(name, r_name)                                                      \
  case Scan::name:                                                                    \
    static_assert(sizeof(ops::name) <= max_scanner_bytes, "raise max_scanner_bytes"); \
    return visit(Tag<ops::name>{});
    GPUVEC_SCANNERS(GPUVEC_ROW)
#undef GPUVEC_ROW
  }
}
#endif

}  // namespace gpuvec
