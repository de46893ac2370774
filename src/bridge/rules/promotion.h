// R's rules for the type in which an operation is done.
#pragma once

#include <vector>

#include "bridge/runtime/call.h"

namespace gpuvec {

// The wider kind of number. Single precision survives whole numbers and plain scalars, and no
// other double.
Type common_type(SEXP x, SEXP y);
Type common_type(const std::vector<SEXP>& operands);

// From whole numbers or reals to reals, or from anything to complex.
NodePtr promote(NodePtr node, Type type);

NodePtr as_logical(NodePtr node);

}  // namespace gpuvec
