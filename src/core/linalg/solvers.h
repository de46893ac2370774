// Triangular systems, and the factorisations that give them. No matrix is empty.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

// Uses as much of the triangle's corner as `sides`, which has its type, has rows.
Matrix solve_triangular(Engine& engine, const Matrix& triangle, bool upper, Form form,
                        const Matrix& sides);

// The position of the first zero, counted from one, or 0 if there is none.
i64 first_zero(Engine& engine, const NodePtr& values);

struct Determinant {
  f64 log_modulus, modulus;
  int sign;
};

// The LU factorisation of a finite square matrix, with partial pivoting.
class Lu {
 public:
  Lu(Engine& engine, const Matrix& matrix);

  // From one; 0 if there is none. Only determinant() works if there is one.
  int zero_pivot() const { return zero_pivot_; }

  Matrix solve(const Matrix& sides) const;
  // An estimate, from the matrix's own 1-norm.
  f64 reciprocal_condition(f64 norm) const;
  // True only if that is well above `least`. It is quick for a small matrix, and false for others.
  bool is_clearly_regular(f64 norm, f64 least) const;
  // The determinant, which needs a real matrix.
  Determinant determinant() const;

 private:
  NodePtr divide(const NodePtr& vector, Form form) const;

  Engine& engine_;
  Matrix factors_;
  NodePtr pivots_;
  int zero_pivot_;
};

struct Cholesky {
  Matrix factor;
  int failed_order;  // of the first leading minor that is not positive; 0 if none
};

// The Cholesky factor of a real square matrix, from its upper triangle.
Cholesky factor_cholesky(Engine& engine, const Matrix& matrix);

}  // namespace gpuvec
