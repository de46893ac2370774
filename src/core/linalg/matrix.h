// A node with two extents, and the lazy rearrangements that linear algebra needs.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

struct Matrix {
  NodePtr node;
  i64 rows, columns;

  Type type() const { return node->type(); }
  i64 shorter_side() const { return rows < columns ? rows : columns; }
  // Other values, in this shape.
  Matrix with(NodePtr values) const { return {std::move(values), rows, columns}; }
};

// Each element's row, and its column.
NodePtr rows_of(const Matrix& matrix);
NodePtr columns_of(const Matrix& matrix);

Matrix transposed(const Matrix& matrix);
Matrix adjoint(const Matrix& matrix);
// Whether transposed() made this, and would give its source back.
bool is_lazy_transpose(const Matrix& matrix);

Matrix corner(const Matrix& matrix, i64 rows, i64 columns);
NodePtr diagonal_of(const Matrix& matrix);

// The elements of `upper` on and above the diagonal, and those of `lower` below it.
Matrix splice(const Matrix& upper, const NodePtr& lower);
Matrix upper_triangle(const Matrix& matrix);

// The values are recycled. The diagonal is not empty unless they are.
Matrix diagonal_matrix(const NodePtr& values, i64 rows, i64 columns);

// A number of any type but a position's.
NodePtr constant_of(Type type, f64 value, i64 length);

}  // namespace gpuvec
