// R's operators and functions of one argument, with the types and attributes of their results.
#pragma once

#include <string_view>

#include "bridge/rules/shape.h"
#include "bridge/runtime/call.h"

namespace gpuvec {

// These give a gpu_array, or R's NULL if the table has no such operation.
SEXP unary(Call& call, const char* name, SEXP x);
SEXP binary(Call& call, const char* name, SEXP x, const char* x_name, SEXP y, const char* y_name);

// The gpu_array for the function `name`, with the attributes that it keeps of `model`.
SEXP result_like(Call& call, NodePtr node, std::string_view name, SEXP model,
                 bool is_logical = false);

void set_attributes(SEXP result, const Shape& shape, SEXP x, SEXP y, OperatorKind kind);

}  // namespace gpuvec
