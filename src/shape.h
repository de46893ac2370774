// R's rules for the length and the attributes of an element-wise result.
#pragma once

#include "call.h"

namespace gpuvec {

// Its attributes belong to the operands, which protect them.
struct Shape {
  i64 length;
  SEXP dim, dimnames, names;
};

Shape shape_of(SEXP x);

// Comparisons, `&` and `|` are logical.
enum class OperatorKind { arithmetic, logical };

// Raises R's errors and warnings for operands that do not match.
Shape combine_shapes(Call& call, SEXP x, SEXP y, OperatorKind kind);

void set_shape(SEXP result, const Shape& shape);

// The attributes other than the shape's, if `operand` is as long as `result`.
void inherit_other_attributes(SEXP result, SEXP operand);

void copy_attributes(SEXP result, SEXP source);

}  // namespace gpuvec
