// The steps of an attempt, which R/mask-place.R explains. They are C++ because a program makes
// thousands, and in R they took ten times as long as a call of the engine. Errors leave by R's own
// jump.
#pragma once

#include "bridge/mask/inspection.h"

namespace gpuvec {

// Tries the call of `frame`, whose context is ready. `arguments` are those that were given. Null
// leaves the call to R's own function.
SEXP run_attempt(SEXP plan, SEXP frame, SEXP context, SEXP arguments, Inspection& inspection);

// The same for a function of no arguments. The class of its result stays if the context's
// `gives_class` is TRUE. NULL if the attempt has failed.
SEXP attempt_function(SEXP work, SEXP context, SEXP package);

// The part that runs within the handlers of R's guard_attempt().
SEXP call_guarded();

}  // namespace gpuvec
