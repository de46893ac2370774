// A loop's body as R holds it, and R's values as its arguments.
#pragma once

#include "bridge/runtime/call.h"
#include "core/loop/run.h"

namespace gpuvec {

// An external pointer to the body that finish_code() of R/loop-code.R describes.
SEXP make_body_object(SEXP description);
const LoopBody& body_of(SEXP object);

// By its name in C++.
Type type_named(SEXP name);

// `values` has one element for each slot: a number, an array, or a capacity. `array_for` makes the
// node of an array.
std::vector<LoopArgument> loop_arguments(
    const LoopBody& body, SEXP values,
    const std::function<NodePtr(SEXP, const LoopRegister&)>& array_for);

}  // namespace gpuvec
