// Sums and means, by R's rules for NA, at least as accurate as R's long double.
#pragma once

#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

struct SumOptions {
  bool remove_missing;
  bool divide_by_count;
};

// The imaginary part is 0 unless the node is complex. A missing sum of integers is NA.
c128 sum(Engine& engine, const NodePtr& node, SumOptions options);

// The sum of each of these real nodes, with the bits that sum() gives. Neighbours of one length
// share a pass, and what they have in common is computed once in it.
std::vector<f64> sums(Engine& engine, const std::vector<NodePtr>& nodes);

}  // namespace gpuvec
