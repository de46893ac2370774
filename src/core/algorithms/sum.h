// Sums and means, by R's rules for NA, at least as accurate as R's long double.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

struct SumOptions {
  bool remove_missing;
  bool divide_by_count;
};

// The imaginary part is 0 unless the node is complex. A missing sum of integers is NA.
c128 sum(Engine& engine, const NodePtr& node, SumOptions options);

}  // namespace gpuvec
