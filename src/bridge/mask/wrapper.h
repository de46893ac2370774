// The part of a wrapper that runs at every call. R/mask-wrapper.R explains wrappers.
//
// It is C++ so that it adds no frame while arguments are evaluated, and keeps no reference to them:
// R would copy a vector that a list had held at the next assignment to it. Errors leave by R's own
// jump, so nothing here may own a resource.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// Runs the record's version if it applies to the call of `frame`. For a closure, returns whether it
// did, and leaves the result in the frame's `.ctx`. Otherwise returns the result, which comes from
// R's primitive if not from the version.
SEXP run_wrapper(SEXP plan, SEXP frame);

// Each wrapper takes more of the stack than R's operator, so in a sum of hundreds of terms, or a
// deep recursion, only the outermost operators are masked.
constexpr std::size_t deepest_nesting = 48;
bool are_operators_deep();

// Whether `x`, or anything in the lists within it, is on the device; or, if `functions`, is a
// wrapper or has a mask of its own.
bool holds(SEXP x, bool arrays, bool functions);

}  // namespace gpuvec
