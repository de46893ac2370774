// sum() and mean() of one array, with R's types.
#pragma once

#include "bridge/runtime/call.h"
#include "core/algorithms/sum.h"

namespace gpuvec {

SEXP total_of(Call& call, SEXP x, SumOptions options);

}  // namespace gpuvec
