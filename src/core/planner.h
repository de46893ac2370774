// Decides which nodes are stored, and which are fused into the pass that needs them.
#pragma once

#include "core/engine.h"

namespace gpuvec {

// The most nodes that a lazy value keeps. This also bounds every recursion over a graph.
constexpr int max_graph_nodes = 192;

// Computes `node` and keeps its data.
void store(Engine& engine, const NodePtr& node);

// Stores `node` if its graph has grown too large, or keeps too much memory alive. Every value
// passes through here before R sees it.
void keep_bounded(Engine& engine, const NodePtr& node);

// The program for a pass over some of `node`. Parts that do not fit in it are stored first.
Program plan_part(Engine& engine, const NodePtr& node);

// The program for a pass over all of `node`. Costly parts that an earlier pass computed are
// stored first too, if there is room.
Program plan_whole(Engine& engine, const NodePtr& node);

}  // namespace gpuvec
