// The ALTREP classes, through which code that knows nothing of gpuvec reads a handle.
#pragma once

#include "bridge/object/handle.h"

namespace gpuvec {

// An object with no attributes.
SEXP make_handle(NodePtr node, SEXPTYPE r_type);

// The ALTREP object of ours that `x` is, or that R has wrapped to make `x`; else null.
SEXP find_handle(SEXP x);

// The length of the longest handle made so far, and of the longest since this was last asked.
i64 longest_handle();
i64 take_longest_new_handle();

void make_altrep_classes(DllInfo* dll);

// The layout of R's wrappers is not public. `wrap` makes R wrap a handle; only if the handle is
// then where we expect it is that class unwrapped. Otherwise wrapped arrays are uploaded.
void learn_wrappers(const Rcpp::Function& wrap);

}  // namespace gpuvec
