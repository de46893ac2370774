// A character vector that R makes only when an element is read.
//
// A fit's residuals and a frame's rows carry a name for each element, which few programs read.
// Picking a million names, or making them unique, takes R longer than all of the device's work.
#pragma once

#include <R_ext/Rdynload.h>

#include "bridge/runtime/r_api.h"

namespace gpuvec {

void make_deferred_text_class(DllInfo* dll);

// `call` gives the `length` strings when it is evaluated in base R.
SEXP defer_text(SEXP call, R_xlen_t length);

}  // namespace gpuvec
