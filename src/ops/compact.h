// The namespace of long functions, such as the beta and gamma families. Inside it, each of these
// names is a call of one copy, with the same bits. Inlined, the copies would be half of a kernel
// that needs the t distribution, and half of its time to compile.
#pragma once

#include "ops/types.h"

namespace gpuvec::ops::compact {

GPUVEC_LONG_FN f64 log(f64 x) { return ::log(x); }
GPUVEC_LONG_FN f64 log1p(f64 x) { return ::log1p(x); }
GPUVEC_LONG_FN f64 exp(f64 x) { return ::exp(x); }
GPUVEC_LONG_FN f64 expm1(f64 x) { return ::expm1(x); }

}  // namespace gpuvec::ops::compact
