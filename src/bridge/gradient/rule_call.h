// The part of a traced function that runs at every call. R/gradient-masks.R makes those functions.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// The result of the call whose `frame` this is. That sees the function's `name`, its `rule`, its
// `plain` meaning, and the `slopes` that it has if it is an element-wise primitive.
SEXP apply_rule(SEXP frame);

}  // namespace gpuvec
