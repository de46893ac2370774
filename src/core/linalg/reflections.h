// Householder reflections of real matrices, in memory and of any size.
//
// Column k of a stored matrix holds, below its diagonal, the tail of a vector u. Its reflection is
// I - weight * u u'. A run of them is I - U T U' for a small triangle T (Schreiber and Van Loan,
// "A storage-efficient WY representation for products of Householder transformations", 1989), so
// applying them takes only products. cuSOLVER's own ormqr stops at 8 million rows, or fewer.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

struct Reflections {
  Matrix tails;     // stored
  NodePtr heads;    // each u's element on the diagonal
  NodePtr weights;  // 0 where there is no reflection
};

// Multiplies `sides`, which has as many rows, by the product of these columns' reflections, or by
// its transpose.
void reflect(Engine& engine, const Reflections& reflections, Range columns, Form form, Block sides);

// Factors a stored matrix in place, as LAPACK's geqrf does, and returns the weights. Each head
// is 1.
NodePtr triangularise(Engine& engine, const Matrix& matrix);

}  // namespace gpuvec
