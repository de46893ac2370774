// Assignment to some elements of an array, with R's value semantics.
//
// R's reference counts cannot prove that the old array is dead, so it must stay readable. The first
// assignment copies it. A later one to that copy writes in place, and leaves the old version an
// Undo that holds the values it replaced (Baker, "Shallow binding makes functional arrays fast",
// 1991). So a loop that fills a matrix, or reads what it has just written, copies nothing.
//
// Lazy values that read the old version are no obstacle, as most of them only await the collector.
// One that is computed after all has the old version restored first.
#pragma once

#include <vector>
#include "core/runtime/engine.h"

namespace gpuvec {

// Some neighbouring positions on an axis of `extent`.
struct Span {
  i64 first, count, extent;
};

struct Patch {
  NodePtr positions;  // within the array, or ops::nowhere
  NodePtr values;     // as many, of the array's type
  bool distinct;      // whether no position is known to repeat; where one does, the last wins
  // The same positions, if they have that form.
  std::vector<Span> box = {};  // NOLINT(readability-redundant-member-init): g++ wants it.
};

// `base` is left superseded only if its handles, lazy nodes and the caller's pointer are all that
// hold it.
NodePtr assign(Engine& engine, const NodePtr& base, Patch patch);

// Gives a superseded node its values back. Whoever takes a node from a handle calls this first.
void restore(Engine& engine, const NodePtr& node);

}  // namespace gpuvec
