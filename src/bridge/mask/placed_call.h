// What a wrapper decides under gpu_run() before any R code runs: whether the call is worth the
// device. R/mask-place-costs.R gives each function its rule. Errors leave by R's own jump.
#pragma once

#include "bridge/mask/inspection.h"

namespace gpuvec {

// Whether the record has a version for the user's own arrays.
bool has_classed_version(SEXP plan);

// The number of elements that the call works on, or zero to leave it to R.
i64 length_to_place(SEXP plan, SEXP frame, Inspection& inspection);

// The result of an operator or a function of one argument, which need no R code. R's NULL asks for
// the version, and null leaves the call to R.
SEXP place_at_once(SEXP plan, SEXP frame, Inspection& inspection, i64 length);

// Whether the assignment that R has begun could gain from the device.
bool may_place_assignment(SEXP package);

}  // namespace gpuvec
