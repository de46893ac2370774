// The steps of element-wise functions, whose slopes are code from R/gradient-elementwise.R.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// `value` is an element-wise function of the named `operands`. `slopes` has code for its
// derivatives, each of which is multiplied by the code `common`, unless that is NULL.
SEXP record_partials(SEXP value, SEXP operands, SEXP slopes, SEXP common);

// For each traced operand of such a step, its part of the adjoint `g`, not yet folded to its
// length; and after that part a factor for it, or NULL. With `is_recorded` they are traced.
SEXP parts_by_partials(SEXP backward, SEXP g, bool is_recorded);

// A product in which zero times anything is zero. So what has no effect on the result, such as a
// branch that was not taken, has none on the gradient, even where its own derivative is NaN.
SEXP strong_product(SEXP a, SEXP b);

// The same for two numbers.
double strong_product(double a, double b);

}  // namespace gpuvec
