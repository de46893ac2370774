// Hierarchical clustering, by the steps of ops/linkage.h.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

// For each merge in turn: the two clusters, numbered from one by their first members, and their
// distance. `gaps` are finite doubles in the order of dist(), for two or more positive `members`.
NodePtr cluster(Engine& engine, const NodePtr& gaps, const NodePtr& members, ops::Linkage linkage);

}  // namespace gpuvec
