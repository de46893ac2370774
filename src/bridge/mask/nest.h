// A *nest* is a call of functions that gpuvec knows, on numbers that are at hand:
//
//   rowSums(sweep(x, 2, centres[j, ])^2)
//
// R would look each name up through a mask, and call a wrapper for it, which takes three times as
// long as the work within. So the outermost wrapper evaluates the whole nest. None of the user's
// code runs within one, so no result but the last can be seen. A gpu_array among the others is
// released at once.
//
// Under gpu_run() a nest must read a long vector. Each of its calls is weighed by its own rule, and
// is an attempt of its own.
//
// A call that its shortcut declines goes to its wrapper, with the values of its arguments. Errors
// leave by R's own jump.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// The value of the call of the wrapper whose frame this is, and which has not yet evaluated an
// argument. Null unless that call is a nest.
SEXP evaluate_if_nest(SEXP plan, SEXP frame);

// The value of gpuvec's own `code`, by way of R only if that is no nest.
SEXP evaluate_as_nest(SEXP code, SEXP scope);

// For the `loop` of R/mask-loops.R, which is about to start. Each assignment in its `body` first
// tries its value as a nest, which then needs no wrapper at all. It also releases the array that
// it replaces, if nothing holds that.
SEXP with_nests_tried(SEXP body, SEXP loop);

}  // namespace gpuvec
