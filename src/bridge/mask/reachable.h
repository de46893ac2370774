// What some code can reach, as far as names tell: the variables that it uses, those that the
// user's functions among them use, and so on. It runs none of the code.
//
// Code is *sealed* if all of that is R's own or written in R by the user. It then cannot write to a
// vector behind R's back, as data.table and Rcpp do. Whatever cannot be followed, such as eval(),
// an unevaluated argument or an object of a package's class, unseals it.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// `code` is a list of expressions that run in `frame`. The result is a list:
//
// - `is_sealed`.
// - `functions` and `owners`: the variables that hold a function of the user's, or a list with one,
//   and the environments that they are in.
// - `handles`: the variables that the code itself names and that hold a handle, and `wholes`: the
//   names that it uses otherwise than by a subscript.
// - `reaches_arrays`: whether anything else holds a gpu_array, or calls a function of gpuvec.
// - `assigned`: the variables that the code itself sets. `redefined`: those that any of it sets.
// - `strangers`: the names by which it calls closures of packages.
// - `only_read`: the functions that any of it reads, and none of it calls.
// - `may_keep_wrappers`: whether it reads a function that it also calls, or is not sealed.
SEXP survey_code(SEXP code, SEXP frame);

}  // namespace gpuvec
