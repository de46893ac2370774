// Products of dense matrices, of one real or complex type.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

// NA reaches the result as in R. Extents may be zero. A lazy transpose is not copied.
Matrix multiply(Engine& engine, const Matrix& a, const Matrix& b);

NodePtr row_sums(Engine& engine, const Matrix& matrix);
NodePtr column_sums(Engine& engine, const Matrix& matrix);

}  // namespace gpuvec
