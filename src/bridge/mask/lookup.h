// The part of a mask that runs at every look-up of a name. R/mask-rebind.R explains masks.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

void make_transient_class(DllInfo* dll);

// The environment in which a mask keeps all that it can work out again. It lies inside an ALTREP
// vector with no elements, which is loaded again as an empty vector, so a saved mask holds none of
// it.
SEXP notes_of(SEXP state);

// What `name` stands for under this mask. R's resolve_binding() is asked only when the variable has
// changed. Errors leave by R's own jump.
SEXP look_up(SEXP state, SEXP name, SEXP package);

// The same under gpu_run(), from the `frame` of the binding's function.
SEXP look_up_placing(SEXP state, SEXP name, SEXP frame, SEXP package);

// For each name, what it is bound to: "unbound", "primitive", "closure", "list" (one with a
// function in it) or "other". A value that only running code could tell is "other".
SEXP kinds_of_bindings(SEXP names, SEXP environment);

// Whether one of the walker's `assignments` could now put a long array, or a long subscript, into
// a long plain vector of the code that is running under this mask.
bool may_move_a_target(SEXP state, SEXP assignments, i64 least_length, SEXP package);

}  // namespace gpuvec
