// Measures of real or complex values, which are not empty. A missing value gives a missing norm.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

bool all_finite(Engine& engine, const NodePtr& values);

// The absolute values, as doubles.
NodePtr magnitudes(const NodePtr& values);

f64 largest_magnitude(Engine& engine, const NodePtr& values);
f64 sum_of_magnitudes(Engine& engine, const NodePtr& values);
// Its squares neither overflow nor vanish.
f64 euclidean_norm(Engine& engine, const NodePtr& values);

// The largest sum of magnitudes in a column, and in a row.
f64 one_norm(Engine& engine, const Matrix& matrix);
f64 infinity_norm(Engine& engine, const Matrix& matrix);

}  // namespace gpuvec
