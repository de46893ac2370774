// Lists the nodes of a graph.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/graph/node.h"

namespace gpuvec {

inline u64 walks = 0;

// Each node beneath `root` once, `root` first, going into those that `descend` accepts.
template <class Descend>
std::vector<NodePtr> nodes_under(const NodePtr& root, Descend descend) {
  const u64 walk = ++walks;
  std::vector<NodePtr> nodes = {root};
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    const Node& node = *nodes[next];
    if (!descend(node)) continue;
    for (const NodePtr& input : node.inputs()) {
      if (input && std::exchange(input->last_walk, walk) != walk) nodes.push_back(input);
    }
  }
  return nodes;
}

inline std::vector<NodePtr> nodes_under(const NodePtr& root) {
  return nodes_under(root, [](const Node& /*node*/) { return true; });
}

}  // namespace gpuvec
