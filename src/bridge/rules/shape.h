// R's rules for the length and the attributes of a result.
#pragma once

#include <algorithm>
#include <vector>

#include "bridge/runtime/call.h"

namespace gpuvec {

// Its attributes belong to the operands, which protect them.
struct Shape {
  i64 length = 0;
  SEXP dim = R_NilValue, dimnames = R_NilValue, names = R_NilValue;
};

constexpr auto longest_vector = static_cast<f64>(R_XLEN_T_MAX);

// Throws past R's limit of 2^52 elements, which a lazy array could otherwise pass.
i64 checked_length(f64 length);

// The length of an element-wise result: the longer, or none if an operand has none.
inline i64 recycled_length(i64 x, i64 y) { return x == 0 || y == 0 ? 0 : std::max(x, y); }

Shape shape_of(SEXP x);

// Reads a shape from the list that new_shape() makes in R.
Shape shape_in(SEXP list);

// The numbers in a dim attribute; none for NULL.
std::vector<i64> extents_in(SEXP dim);

// Comparisons, `&` and `|` are logical.
enum class OperatorKind { arithmetic, logical };

// Raises R's errors and warnings for operands that do not match.
Shape combine_shapes(Call& call, SEXP x, SEXP y, OperatorKind kind);

// Gives `result` these extents and the dimnames `labels`, as `[` does for an array with `dim`.
void set_block_shape(SEXP result, const std::vector<i64>& counts, SEXP dim, SEXP labels, bool drop);

void set_shape(SEXP result, const Shape& shape);

// The attributes other than the shape's.
void copy_other_attributes(SEXP result, SEXP source);

void copy_attributes(SEXP result, SEXP source);

}  // namespace gpuvec
