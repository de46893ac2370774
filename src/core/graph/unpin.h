// The last resort when memory has run out: storing lazy values that keep larger inputs alive.
//
//   for (i in 1:30) l[[i]] <- big()[seq(1, n, 50)]
//
// Each element of `l` is a small lazy value that alone keeps a large array. Storing it frees that.
#pragma once

#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// `values` are the nodes that R's objects stand for, each once. Returns whether any memory was
// freed.
bool unpin_inputs(Engine& engine, std::vector<NodePtr> values);

}  // namespace gpuvec
