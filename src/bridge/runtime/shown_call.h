// The call that a condition or a lazy value keeps. do.call() and dispatch put values in a call, and
// a call that held them would keep arrays and frames alive, and fetch them when it was printed.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// The call of `context`, which is a call or a wrapper's context, with a name such as `<gpu_array>`
// for each value but a plain scalar. NULL if there is no call. Use it within safely().
SEXP shown_call(SEXP context);

}  // namespace gpuvec
