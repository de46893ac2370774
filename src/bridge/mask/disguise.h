// Calls a function so that errors, sys.call() and substitute() show the call that the user wrote,
// although some of its arguments have been evaluated already.
//
// R evaluates the cells of a call in order, and looks at the call itself only afterwards. So for
// `max(f(x), 2)`, with f(x) known to be 7, gpuvec evaluates
//
//   <primitive max>(<code that gives 7, and puts `max` and `f(x)` back in their cells>, 2)
//
// Errors leave by R's own jump.
#pragma once

#include "bridge/mask/frame.h"

namespace gpuvec {

// Code that gives `value`.
SEXP quoted(SEXP value);

// It has none of the attributes that sys.call() adds.
SEXP copy_of_call(SEXP call);

// Code that calls `f` on the arguments of `call`, and has by then become `call`. It can be
// evaluated once.
SEXP disguised_call(SEXP f, SEXP call);

// Calls R's primitive as the user called the wrapper of `frame`, in the user's frame, with the
// first `evaluated` of its dots. The primitive or its method evaluates any later ones.
SEXP call_primitive(SEXP primitive, SEXP frame, Dots& dots, int evaluated);

// Calls `f` as `call`, in `scope`. `values` has one for each argument: its value, or null for a
// name or a constant.
SEXP call_with_values(SEXP f, SEXP call, const SEXP* values, SEXP scope);

// Runs `work` beneath a frame whose call is `shown`, unless that is NULL. Primitives and loops have
// no frame in R, so a condition within them names the call around them, and must do so under masks.
using Work = SEXP (*)(SEXP data, SEXP frame);
SEXP beneath_call(SEXP shown, Work work, SEXP data, SEXP frame, SEXP package);
// The body of that frame's function.
SEXP resume_work();

// NextMethod() takes a masked primitive for the default method. A primitive that is called by such
// a name does not dispatch again.
SEXP call_default_method(SEXP primitive, SEXP frame);

}  // namespace gpuvec
