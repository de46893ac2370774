// R's operators and functions of one argument, with the types and attributes of their results.
#pragma once

#include <string_view>
#include <vector>

#include "bridge/rules/shape.h"
#include "bridge/runtime/call.h"

namespace gpuvec {

// These give a gpu_array, or R's NULL if the table has no such operation.
SEXP unary(Call& call, const char* name, SEXP x);
SEXP binary(Call& call, const char* name, SEXP x, const char* x_name, SEXP y, const char* y_name);

// The same, with no attributes, for operands that it recycles to `length`. An operation that has
// only a form for doubles is computed in that, and then rounded to the operands' precision.
SEXP compute_named(Call& call, const char* name, const std::vector<SEXP>& given, i64 length);

// The gpu_array for the function `name`, with the attributes that it keeps of `model`.
SEXP result_like(Call& call, NodePtr node, std::string_view name, SEXP model,
                 bool is_logical = false);

// `result`, as a gpu_array with all the attributes of `model`.
SEXP with_attributes_like(SEXP result, SEXP model);

void set_attributes(SEXP result, const Shape& shape, SEXP x, SEXP y, OperatorKind kind);

}  // namespace gpuvec
