// Masks as subscripts. In
//
//   x[m] <- f(x[m], y[m])
//
// R needs the length of x[m], so `m` is counted, but only once. Its positions stay lazy, and the
// assignment becomes ifelse(m, f(x, y), x), which never needs them.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

struct MaskPositions {
  NodePtr positions;  // ops::nowhere for NA
  bool has_missing;
};

// The mask holds only 0, 1 and NA.
MaskPositions positions_of_mask(Engine& engine, const NodePtr& mask);

// `base` with `values` at `positions`, which are those of `mask`, as a lazy choice. Null unless the
// values are element-wise work on what those positions pick from arrays as long as `base`.
NodePtr choose_by_mask(const NodePtr& base, const NodePtr& mask, const Node& positions,
                       const NodePtr& values);

}  // namespace gpuvec
