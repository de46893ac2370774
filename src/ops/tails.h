// The forms in which R takes and gives a probability: of either tail, and plain or as a logarithm.
#pragma once

#include "ops/compact.h"
#include "ops/elementary.h"

namespace gpuvec::ops {

// The bits of a `form`.
constexpr i32 as_log = 1, upper_tail = 2;

GPUVEC_FN bool is_log(i32 form) { return (form & as_log) != 0; }
GPUVEC_FN bool is_upper(i32 form) { return (form & upper_tail) != 0; }
GPUVEC_FN i32 other_tail(i32 form) { return form ^ upper_tail; }

GPUVEC_FN f64 invalid() { return not_a_number<f64>(); }
GPUVEC_FN f64 unbounded() { return infinity<f64>(); }

GPUVEC_FN f64 from_log(f64 logarithm, i32 form) {
  return is_log(form) ? logarithm : exp(logarithm);
}
GPUVEC_FN f64 from_plain(f64 value, i32 form) { return is_log(form) ? log(value) : value; }
GPUVEC_FN f64 zero_in(i32 form) { return is_log(form) ? -unbounded() : 0; }
GPUVEC_FN f64 one_in(i32 form) { return is_log(form) ? 0 : 1; }

// The density of a distribution that is all at one point.
GPUVEC_FN f64 spike(bool is_there, i32 form) { return is_there ? unbounded() : zero_in(form); }

// Where the lower tail holds all or nothing.
GPUVEC_FN f64 settled(bool holds_all, i32 form) {
  return holds_all != is_upper(form) ? one_in(form) : zero_in(form);
}

// log(1 - exp(x)), as in Maechler, "Accurately computing log(1 - exp(-|a|))" (2012).
GPUVEC_FN f64 log_complement(f64 x) {
  return x > -0.6931 ? compact::log(-compact::expm1(x)) : compact::log1p(-compact::exp(x));
}

// The probability of the lower tail in `form`, from its logarithm.
GPUVEC_FN f64 from_log_lower(f64 logarithm, i32 form) {
  if (!is_upper(form)) return from_log(logarithm, form);
  return is_log(form) ? log_complement(logarithm) : 0 - expm1(logarithm);
}

GPUVEC_FN f64 from_log_upper(f64 logarithm, i32 form) {
  return from_log_lower(logarithm, other_tail(form));
}

// The reverse: the lower tail of a probability that is given in `form`.
GPUVEC_FN f64 lower_share(f64 p, i32 form) {
  if (is_log(form)) return is_upper(form) ? 0 - expm1(p) : exp(p);
  return is_upper(form) ? 1 - p : p;
}

GPUVEC_FN f64 log_lower_share(f64 p, i32 form) {
  if (is_log(form)) return is_upper(form) ? log_complement(p) : p;
  return is_upper(form) ? log1p(-p) : log(p);
}

namespace compact {
GPUVEC_LONG_FN f64 from_log_lower(f64 logarithm, i32 form) {
  return ops::from_log_lower(logarithm, form);
}
GPUVEC_FN f64 from_log_upper(f64 logarithm, i32 form) {
  return from_log_lower(logarithm, other_tail(form));
}
GPUVEC_LONG_FN f64 log_lower_share(f64 p, i32 form) { return ops::log_lower_share(p, form); }
}  // namespace compact

GPUVEC_FN bool is_probability(f64 p, i32 form) { return p >= zero_in(form) && p <= one_in(form); }
GPUVEC_FN bool is_interior(f64 p, i32 form) { return p > zero_in(form) && p < one_in(form); }

// The quantile of a probability that is not interior.
GPUVEC_FN f64 end_quantile(f64 p, i32 form, f64 lowest) {
  if (!is_probability(p, form)) return invalid();
  return p == settled(false, form) ? lowest : unbounded();
}

// The operation `name`, from f64 function(x, a, b, form), which gives NaN where R warns. A
// distribution with one parameter ignores the other.
#define GPUVEC_DISTRIBUTION(name, function)                                               \
  template <class T>                                                                      \
  GPUVEC_FN T name(bool& undefined, i32 form, T x, T a, T b) {                            \
    if (is_na(x) || is_na(a) || is_na(b)) return either_missing(x, either_missing(a, b)); \
    const T value = function(x, a, b, form);                                              \
    undefined = is_na(value);                                                             \
    return undefined ? invalid() : value;                                                 \
  }

}  // namespace gpuvec::ops
