// gpu_kernel()'s object, and its launches. The object is an external pointer that protects a
// record: the format's number, the code, the kernel's name and its arguments' names. Saving keeps
// only that, and the kernel is built again at its first use.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// Returns the object, with no names for its arguments yet; the compiler's warnings; and for each
// parameter whether R passes it, which is NA if R cannot.
SEXP new_kernel(SEXP code, SEXP name, SEXP r_call);

void name_kernel_arguments(SEXP pointer, SEXP names);

SEXP launch_kernel(SEXP pointer, SEXP values, SEXP settings);

}  // namespace gpuvec
