// Handles that gpuvec placed by itself, under gpu_run(). Such a handle has no class, and nothing
// may tell it from a plain vector. Reading it is no fallback, no function gives a gpu_array for
// it, and it leaves the device when the user's own arrays need the room, or the process forks.
#pragma once

#include "bridge/object/handle.h"

namespace gpuvec {

// Marks a new ALTREP object as one that gpuvec placed.
void mark_as_placed(SEXP object);

bool is_placed(SEXP x);

// A gpu_array with the values and all the attributes of `x`, for a version to work on.
SEXP with_class(Call& call, SEXP x);

// `x` with each gpu_array in it, or in its lists, as a placed handle, or as a plain vector if it is
// short. One in single precision is the user's, and stays.
SEXP without_class(Call& call, SEXP x);

// A plain vector with the values and the attributes of the handle `x`, but not its class. It shares
// the host copy if it can.
SEXP lend_host_copy(Call& call, SEXP x);

// Leaves the values of all placed handles on the host alone. Returns whether any had to move.
bool bring_placed_to_host(Call& call);

}  // namespace gpuvec
