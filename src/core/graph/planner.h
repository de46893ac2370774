// Decides which nodes are stored, and which are fused into the pass that needs them.
#pragma once

#include <optional>
#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// The most nodes that a lazy value keeps. This also bounds every recursion over a graph.
constexpr int max_graph_nodes = 192;

// Computes `node` and keeps its data.
void store(Engine& engine, const NodePtr& node);

// Stores `node` if computing it again would be dearer, and there is room. Returns whether it is
// stored.
bool store_if_costly(Engine& engine, const NodePtr& node);

// Stores `node` if there is room. Returns whether it is stored.
bool store_if_room(Engine& engine, const NodePtr& node);

// The same values in new memory, for a caller that will change them or soon drop them.
NodePtr stored_copy(Engine& engine, const NodePtr& node);

// Changes an array that no graph reads. Where a position repeats, any of its values may win.
void write_at(Engine& engine, void* array, const NodePtr& positions, const NodePtr& values);

// Stores a few elements that were picked from `source`, which they would otherwise keep alive.
void keep_apart_if_small(Engine& engine, const NodePtr& part, const Node& source);

// Stores `node` if its graph has grown too large, or keeps too much memory alive. Every value
// passes through here before R sees it.
void keep_bounded(Engine& engine, const NodePtr& node);

// The program for a pass over some of `node`. Parts that do not fit in it are stored first.
Program plan_part(Engine& engine, const NodePtr& node);

// The program for a pass over all of `node`. If there is room, the pass keeps the costly parts
// that an earlier one computed. Those that it would compute more than once are stored first.
Program plan_whole(Engine& engine, const NodePtr& node);

// The same for several graphs of doubles, of one length. It keeps nothing unless
// `are_more_to_come`. Empty if they do not fit in one program.
std::optional<Program> plan_terms(Engine& engine, const std::vector<NodePtr>& nodes,
                                  bool are_more_to_come);

// The programs that would store `node`, without running any. Where it does not fit in one, those
// of the parts that would be stored first read placeholders.
std::vector<Program> foresee_passes(const NodePtr& node);

}  // namespace gpuvec
