#include "core/algorithms/masks.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/algorithms/search.h"
#include "core/graph/planner.h"
#include "core/graph/walk.h"

namespace gpuvec {
namespace {

constexpr std::size_t masks_remembered = 4;

bool reads_several_arrays(const NodePtr& mask) {
  const std::vector<NodePtr> nodes = nodes_under(mask);
  return std::count_if(nodes.begin(), nodes.end(), [&](const NodePtr& node) {
           return node->is_stored() && node->length() >= mask->length();
         }) > 1;
}

CountedMask& counted(Engine& engine, const NodePtr& mask) {
  std::deque<CountedMask>& known = engine.counted_masks;
  for (CountedMask& entry : known) {
    if (entry.mask == mask->fingerprint()) return entry;
  }
  const TruthCounts counts = count_truths(engine, mask);
  if (known.size() == masks_remembered) known.pop_back();
  return known.emplace_front(CountedMask{mask->fingerprint(), counts.trues, counts.missing, {}});
}

// Rebuilds the values for every position of the array.
class Widening {
 public:
  Widening(NodePtr mask, Fingerprint positions) : mask_(std::move(mask)), positions_(positions) {}

  // The node's values for every position, or null if they cannot be rebuilt.
  NodePtr operator()(const NodePtr& node) {
    const auto found = made_.find(node.get());
    if (found != made_.end()) return found->second;
    NodePtr wide;
    if (node->kind() == Node::Kind::constant) wide = recycle(node, mask_->length());
    if (node->kind() == Node::Kind::gather) wide = of_gather(*node);
    if (node->kind() == Node::Kind::apply) wide = of_operation(*node);
    return made_[node.get()] = wide;
  }

 private:
  NodePtr of_gather(const Node& node) const {
    const NodePtr& source = node.inputs()[0];
    const NodePtr& at = node.inputs()[1];
    if (at->kind() == Node::Kind::constant)
      return Node::gather(source, recycle(at, mask_->length()));
    return at->fingerprint() == positions_ && source->length() == mask_->length() ? source
                                                                                  : nullptr;
  }

  NodePtr of_operation(const Node& node) {
    Node::Inputs inputs;
    for (int k = 0; k < max_operands && node.inputs()[k]; ++k) {
      inputs[k] = (*this)(node.inputs()[k]);
      if (!inputs[k]) return nullptr;
    }
    return !node.site() || silence_elsewhere(node, inputs) ? node.applied_to(inputs) : nullptr;
  }

  // R computes nothing outside the mask, so nothing there may warn: the operation gets NA instead.
  // Returns whether it takes that quietly.
  bool silence_elsewhere(const Node& node, Node::Inputs& inputs) const {
    Node::Inputs elsewhere = inputs;
    for (int k = 0; k < max_operands && inputs[k]; ++k) {
      if (inputs[k]->kind() == Node::Kind::constant) continue;
      if (inputs[k]->type() == Type::i64) return false;
      elsewhere[k] = missing_values(inputs[k]->type(), mask_->length());
      inputs[k] = compute(Op::select, mask_, inputs[k], elsewhere[k]);
    }
    bool warned = false;
    fold(node.applied_to(elsewhere), warned);
    return !warned;
  }

  NodePtr mask_;
  Fingerprint positions_;
  std::unordered_map<const Node*, NodePtr> made_;
};

}  // namespace

MaskPositions positions_of_mask(Engine& engine, const NodePtr& mask) {
  mask->will_be_reread = reads_several_arrays(mask);
  CountedMask& entry = counted(engine, mask);
  if (entry.trues == mask->length()) return {Node::position(entry.trues), false};
  NodePtr positions = entry.positions.lock();
  if (!positions) entry.positions = positions = Node::marked(mask, entry.trues + entry.missing);
  const bool has_missing = entry.missing > 0;
  // A few would keep far more alive than they take, and a choice would compute far too much.
  if (positions->length() <= mask->length() / 64) store(engine, positions);
  return {positions, has_missing};
}

NodePtr choose_by_mask(const NodePtr& base, const NodePtr& mask, const Node& positions,
                       const NodePtr& values) {
  const NodePtr wide = Widening(mask, positions.fingerprint())(values);
  if (!wide) return nullptr;
  NodePtr chosen = compute(Op::select, mask, wide, base);
  // A variable that is assigned to is seldom read only once, unless it is assigned to again.
  chosen->will_be_reread = true;
  base->will_be_reread = false;
  return chosen;
}

}  // namespace gpuvec
