// Looks at R's variables without running any code. Masks need that, because forcing an argument
// that the user's code never reads would be an effect of their own.
//
// R 4.6 has an API for this, and earlier versions have accessors that it replaced. Nothing else in
// the package depends on which is running.
#pragma once

#include <utility>

#include "bridge/runtime/r_api.h"

namespace gpuvec {

SEXP parent_of(SEXP environment);

SEXP environment_of(SEXP closure);

// The body of a closure as R runs it, which is byte code if it has been compiled.
SEXP compiled_body_of(SEXP closure);

// Its formals and its body, as they were written.
SEXP formals_of(SEXP closure);
SEXP written_body_of(SEXP closure);

// The state of the mask that `environment` is, or NULL. R/mask-rebind.R describes it.
SEXP mask_state_of(SEXP environment);

// Whether the mask `wanted`, or any mask if that is null, lies between `environment` and the
// nearest namespace.
bool is_under_mask(SEXP environment, SEXP wanted = nullptr);

// The states of those masks, innermost first, as a pairlist.
SEXP masks_above(SEXP environment);

// The first environment from `environment` on that binds `symbol` and is no mask, or null.
SEXP owner_of(SEXP symbol, SEXP environment);

// The value of `symbol` as seen from `environment`, or null if it cannot be had without an effect.
// An argument is followed if its code is a name, and forced if it is a constant or only makes a
// function.
SEXP peek(SEXP symbol, SEXP environment);

// Whether `symbol` is an argument of this very frame that has not been evaluated.
bool is_delayed(SEXP symbol, SEXP frame);

// The code of such an argument, and the environment in which it will run.
std::pair<SEXP, SEXP> delayed_code(SEXP symbol, SEXP frame);

// Gives `to` the binding that `from` has, with its code if it is an argument.
void copy_binding(SEXP symbol, SEXP from, SEXP to);

}  // namespace gpuvec
