// Gathers the arguments of a call for its shortcut. Errors leave by R's own jump.
#pragma once

#include "bridge/mask/inspection.h"
#include "bridge/rules/shortcuts.h"

namespace gpuvec {

// For a wrapper. False if there are too many, or one cannot be had without an effect.
bool gather_arguments(SEXP plan, SEXP frame, Inspection& inspection, Given& given);

// These two give the shortcut's result, or R's NULL.
SEXP try_shortcut(SEXP plan, SEXP frame, Inspection& inspection);
// For an S3 method. The arguments are `first`, the dots of `frame` and `last`; the last two may be
// NULL.
SEXP try_shortcut(const char* name, SEXP first, SEXP frame, SEXP last);

}  // namespace gpuvec
