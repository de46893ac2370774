// R's vectors as the matrices of linear algebra, and back. R has checked their shapes.
#pragma once

#include "bridge/runtime/call.h"
#include "core/linalg/matrix.h"

namespace gpuvec {

// The type of a product: that of common_type(), with whole numbers as doubles.
Type algebra_type(SEXP x, SEXP y);

// `x` with so many rows, in `type`. A lazy transpose stays one.
Matrix matrix_of(Call& call, SEXP x, Type type, i64 rows, i64 columns);
// In its own shape. A vector is a column.
Matrix matrix_of(Call& call, SEXP x, Type type);
Matrix matrix_of(Call& call, SEXP x);

// The columns of `x` as a product's second factor, if it is numbers with so many rows and no
// dimnames; otherwise 0. The other cases need R's rules for shapes, which take far longer.
i64 plain_columns(SEXP x, i64 rows);

// A gpu_array of doubles or complex numbers. `shape` is from new_shape().
SEXP make_numbers(Call& call, NodePtr node, SEXP shape);
// The R object for a matrix, with its `dim`, or NULL if the matrix has no node.
SEXP make_matrix(Call& call, const Matrix& matrix);

// A gpu_array with no labels.
SEXP make_shaped(Call& call, const Matrix& matrix, SEXPTYPE r_type);

}  // namespace gpuvec
