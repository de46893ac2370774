// The pass back over a tape.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// The adjoint of each in the list of traced `leaves`, or NULL if it has none, given the adjoint
// `seed` of the traced `output`. With `is_recorded`, they are traced themselves.
SEXP sweep_back(SEXP output, SEXP seed, SEXP leaves, bool is_recorded);

}  // namespace gpuvec
