// Singular values and eigenvalues of finite matrices that are not empty. The values fall.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

// Vectors that were not asked for have no node.
struct Spectrum {
  NodePtr values;
  Matrix left, right;
};

// As many vectors as are asked for on each side, which is at most that side's extent.
Spectrum decompose_singular(Engine& engine, const Matrix& matrix, i64 left, i64 right);

// The eigenvalues, from the lower triangle. The eigenvectors are in `right`.
Spectrum decompose_hermitian(Engine& engine, const Matrix& matrix, bool with_vectors);

// By the test that R documents for isSymmetric(), with its default tolerances.
bool is_hermitian(Engine& engine, const Matrix& square);

}  // namespace gpuvec
