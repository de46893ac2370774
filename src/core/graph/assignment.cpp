#include "core/graph/assignment.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/algorithms/ordering.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/graph/walk.h"

namespace gpuvec {
namespace {

// The Undos that lead to one array hold at most as many bytes as it does. Charging each a minimum
// bounds their number too, and with it the work of restore() and the depth of their destruction.
constexpr std::size_t least_charge = 4096;
std::size_t undo_charge(const Node& base, const Node& values) {
  constexpr std::size_t longest_chain = 1024;
  return std::max({values.bytes(), least_charge, base.bytes() / longest_chain});
}

NodePtr keep_last_of_each(Engine& engine, const NodePtr& positions, i64 length) {
  const NodePtr keys = compute(Op::add, positions, alongside(positions, -ops::nowhere));
  const int bits = 64 - __builtin_clzll(static_cast<u64>(length) | 1);
  const NodePtr overwritten = reverse(find_duplicates(engine, {{reverse(keys), bits}}));
  return compute(Op::select, overwritten, alongside(positions, ops::nowhere), positions);
}

template <class Test>
void store_if_reading(Engine& engine, const NodePtr& root, Test test) {
  const std::vector<NodePtr> nodes = nodes_under(root);
  const auto passes = [&](const NodePtr& node) { return test(*node); };
  if (std::any_of(nodes.begin(), nodes.end(), passes)) store(engine, root);
}

// `base` with the values in the box, by a choice at each of its positions.
NodePtr overlaid(const NodePtr& base, const Patch& patch) {
  const auto with = [](Op op, const NodePtr& x, i64 number) {
    return compute(op, x, alongside(x, number));
  };
  NodePtr rest = Node::position(base->length());
  NodePtr place = alongside(rest, i64{0});
  NodePtr is_inside = alongside(rest, i32{1});
  i64 step = 1;
  for (const Span& span : patch.box) {
    const NodePtr own = &span == &patch.box.back() ? rest : with(Op::wrap, rest, span.extent);
    const NodePtr offset = with(Op::subtract, own, span.first);
    is_inside = compute(Op::select, with(Op::is_within, offset, span.count), is_inside,
                        alongside(rest, i32{0}));
    place = compute(Op::stride, with(Op::clamp, offset, span.count), alongside(rest, step), place);
    rest = with(Op::quotient, rest, span.extent);
    step *= span.count;
  }
  return compute(Op::select, is_inside, Node::gather(patch.values, place), base);
}

}  // namespace

NodePtr assign(Engine& engine, const NodePtr& base, Patch patch) {
  if (patch.positions->length() == 0 || base->length() == 0) return base;
  // Copying the rest of the array is then little of the work, and needs no pass of its own.
  const bool is_most = 2 * patch.values->length() >= base->length() || base->bytes() < least_charge;
  if (!patch.box.empty() && is_most) {
    NodePtr result = stored_copy(engine, overlaid(base, patch));
    result->undo_budget = result->bytes() < least_charge ? 0 : result->bytes();
    return result;
  }
  if (!patch.distinct && patch.values->kind() != Node::Kind::constant) {
    patch.positions = keep_last_of_each(engine, patch.positions, base->length());
  }
  const std::size_t charge = undo_charge(*base, *patch.values);
  const bool in_place = charge <= base->undo_budget && 4 * patch.values->bytes() <= base->bytes() &&
                        base.use_count() == base->handles + base->readers + 1;
  NodePtr result;
  if (in_place) {
    const std::size_t budget = base->undo_budget - charge;
    // The Undo keeps the positions, so they must not need an array that could be superseded.
    store_if_reading(engine, patch.positions, [](const Node& node) {
      return node.undo_budget > 0 || node.undo() != nullptr;
    });
    if (base->readers > 0) {
      store_if_reading(engine, patch.values, [&](const Node& node) { return &node == base.get(); });
    }
    // With these saved first, an interrupt or an error in the writing loses nothing.
    NodePtr replaced = stored_copy(engine, gather_or_missing(base, patch.positions));
    result = base->hand_over(patch.positions, std::move(replaced));
    result->undo_budget = budget;
  } else {
    result = stored_copy(engine, base);
    result->undo_budget = result->bytes();
  }
  write_at(engine, result->data(), patch.positions, patch.values);
  return result;
}

void restore(Engine& engine, const NodePtr& node) {
  if (node->undo() == nullptr) return;
  std::vector<const Undo*> chain;
  for (const Undo* undo = node->undo(); undo != nullptr; undo = undo->successor->undo()) {
    chain.push_back(undo);
  }
  const NodePtr& latest = chain.back()->successor;
  Buffer buffer = engine.memory.allocate(node->bytes());
  map(engine, plan_part(engine, latest), {0, node->length()}, buffer.get());
  for (auto undo = chain.rbegin(); undo != chain.rend(); ++undo) {
    write_at(engine, buffer.get(), (*undo)->positions, (*undo)->values);
  }
  node->store(std::move(buffer));
}

}  // namespace gpuvec
