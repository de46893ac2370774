// The k-th smallest elements, by selection.
#pragma once

#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// The real or whole numbers that sorting would put at `ranks`, which count from zero, rise, and
// are less than the number of values that are not missing.
std::vector<f64> order_statistics(Engine& engine, const NodePtr& values,
                                  const std::vector<i64>& ranks);

}  // namespace gpuvec
