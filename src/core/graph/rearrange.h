// Lazy rearrangements. Their positions are computed in the kernel that reads them.
#pragma once

#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// The positions start, start + step, ..., none of which is negative.
NodePtr progression(i64 start, i64 step, i64 count);

// The integers 1, 2, ..., length.
NodePtr count_up(i64 length);

// Some positions along one axis of an array, and the distance between neighbours on that axis.
struct Axis {
  NodePtr positions;
  i64 step;
};

// The position in the array of each combination, with the first axis running fastest.
NodePtr grid(const std::vector<Axis>& axes);

// `positions`, with ops::nowhere for those from `length` on.
NodePtr within(const NodePtr& positions, i64 length);

NodePtr slice(const NodePtr& node, i64 start, i64 count);
NodePtr reverse(const NodePtr& node);

// Like Node::gather(), with NA for each position that lies outside `source`.
NodePtr gather_or_missing(const NodePtr& source, const NodePtr& positions);

// Cuts `node` to `length` elements, or pads it with NA.
NodePtr resize(const NodePtr& node, i64 length);

// Each element `each` times, and that recycled to `length`.
NodePtr repeat(const NodePtr& node, i64 each, i64 length);

// Cuts each piece into `runs` equal runs, and joins the first runs of all, then the second, and
// so on. One run gives c() and cbind(); one for each column gives rbind(). Many pieces are stored.
NodePtr join(Engine& engine, Type type, std::vector<NodePtr> pieces, i64 runs = 1);

}  // namespace gpuvec
