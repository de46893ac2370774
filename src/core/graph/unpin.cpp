#include "core/graph/unpin.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/walk.h"

namespace gpuvec {
namespace {

// Data that no R object holds.
std::vector<const Node*> pinned_by(const NodePtr& root) {
  std::vector<const Node*> pinned;
  for (const NodePtr& node : nodes_under(root)) {
    if (node->is_stored() && node->handles == 0) pinned.push_back(node.get());
  }
  return pinned;
}

// Those values that are smaller than their share of what they pin, the smallest first.
std::vector<NodePtr> worth_storing(const std::vector<NodePtr>& values) {
  std::unordered_map<const Node*, double> sharers;
  for (const NodePtr& value : values) {
    for (const Node* node : pinned_by(value)) ++sharers[node];
  }
  std::vector<NodePtr> chosen;
  for (const NodePtr& value : values) {
    double share = 0;
    for (const Node* node : pinned_by(value))
      share += static_cast<double>(node->bytes()) / sharers[node];
    if (share > static_cast<double>(value->bytes())) chosen.push_back(value);
  }
  std::stable_sort(chosen.begin(), chosen.end(),
                   [](const NodePtr& a, const NodePtr& b) { return a->bytes() < b->bytes(); });
  return chosen;
}

// The smallest array that only `root` leads to, and whose memory could hold it; or null.
Node* donor_for(const NodePtr& root) {
  std::unordered_map<const Node*, long> references;
  std::vector<const Node*> doomed = {root.get()};
  Node* donor = nullptr;
  for (std::size_t next = 0; next < doomed.size(); ++next) {
    for (const NodePtr& input : doomed[next]->inputs()) {
      if (!input || ++references[input.get()] < input.use_count()) continue;
      doomed.push_back(input.get());
      const bool suits = input->is_stored() && input->bytes() >= root->bytes();
      if (suits && (donor == nullptr || input->bytes() < donor->bytes())) donor = input.get();
    }
  }
  return donor;
}

// A node's values on the host, computed in pieces. Empty if there is no room even for a piece.
std::vector<std::byte> compute_to_host(Engine& engine, const NodePtr& node) {
  constexpr i64 piece_length = i64{1} << 17;
  const Buffer piece = engine.memory.try_overdraw(bytes_of(node->type(), piece_length));
  if (!piece) return {};
  const Program program = plan_part(engine, node);
  std::vector<std::byte> values(node->bytes());
  in_slices(engine, {0, node->length()}, piece_length, [&](Range range) {
    map(engine, program, range, piece.get());
    std::byte* destination = values.data() + bytes_of(node->type(), range.begin);
    engine.backend->download(piece.get(), bytes_of(node->type(), range.size()),
                             [=](const void* staging, std::size_t offset, std::size_t bytes) {
                               std::memcpy(destination + offset, staging, bytes);
                             });
  });
  engine.has_waited();
  ++engine.counts.downloads;
  engine.counts.bytes_down += values.size();
  return values;
}

// With no room for the values, they wait on the host, and then take an input's memory. Nothing
// changes until all are known, so an interrupt loses nothing.
void store_by_way_of_host(Engine& engine, const NodePtr& node) {
  if (donor_for(node) == nullptr) return;
  const std::vector<std::byte> values = compute_to_host(engine, node);
  Node* donor = donor_for(node);
  if (values.empty() || donor == nullptr) return;
  Buffer buffer =
      donor->bytes() > values.size() ? engine.memory.try_overdraw(values.size()) : nullptr;
  engine.backend->upload(buffer ? buffer.get() : donor->data(), values.size(),
                         [&](void* staging, std::size_t offset, std::size_t bytes) {
                           std::memcpy(staging, values.data() + offset, bytes);
                         });
  ++engine.counts.uploads;
  engine.counts.bytes_up += values.size();
  node->store(buffer ? std::move(buffer) : donor->give_up_memory());
}

}  // namespace

bool unpin_inputs(Engine& engine, std::vector<NodePtr> values) {
  const auto is_ready = [](const NodePtr& node) { return !node->inputs()[0]; };
  values.erase(std::remove_if(values.begin(), values.end(), is_ready), values.end());
  const std::size_t before = engine.memory.used();
  for (const NodePtr& node : worth_storing(values)) {
    if (!store_if_room(engine, node)) store_by_way_of_host(engine, node);
  }
  return engine.memory.used() < before;
}

}  // namespace gpuvec
