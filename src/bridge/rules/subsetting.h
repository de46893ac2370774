// R's `[` and `[<-`, for subscripts that are numbers or logicals. Each gives a gpu_array.
#pragma once

#include "bridge/rules/shape.h"
#include "bridge/rules/subscript.h"

namespace gpuvec {

SEXP pick(Call& call, SEXP x, const Selection& selection, const Shape& shape = {});

// x[i, j, ...], for a list of subscripts. `labels` are the result's dimnames before any is dropped.
SEXP pick_block(Call& call, SEXP x, SEXP subscripts, SEXP labels, bool drop);

// `x` after x[...] <- value, for at least one subscript. If that is longer, it has no shape.
SEXP with_assigned(Call& call, SEXP x, SEXP subscripts, SEXP value);

}  // namespace gpuvec
