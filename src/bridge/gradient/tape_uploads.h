// The long plain data of a gradient's function. R/gradient-uploads.R says how long each is kept.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// Whether `x` is long plain numbers, or a long factor, while a tape is running.
bool is_for_upload(SEXP x);

// The device's copy of `x`, which is made at its first use.
SEXP upload_of(SEXP x);

inline SEXP uploaded(SEXP x) { return is_for_upload(x) ? upload_of(x) : x; }

}  // namespace gpuvec
