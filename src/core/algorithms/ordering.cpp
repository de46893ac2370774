#include "core/algorithms/ordering.h"

#include <utility>

#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"

namespace gpuvec {
namespace {

// A library reads memory, not a program. A lazy value stays lazy, so this memory soon returns.
NodePtr in_memory(Engine& engine, const NodePtr& node) {
  return node->is_stored() ? node : stored_copy(engine, node);
}

ops::Extremes extremes_of(Engine& engine, const NodePtr& node) {
  return reduce<ops::Extremes>(engine, plan_part(engine, to_precision(node, Type::f64)));
}

NodePtr without_missing_ends(Engine& engine, const NodePtr& sorted) {
  const i64 length = sorted->length();
  const NodePtr ends = Node::gather(sorted, progression(0, length - 1, 2));
  if (extremes_of(engine, ends).missing.count == 0) return sorted;
  const ops::Extremes present = extremes_of(
      engine, compute(Op::select, compute(Op::is_na, sorted), missing_values(Type::f64, length),
                      to_precision(Node::position(length), Type::f64)));
  if (!present.found_any()) return Node::empty(sorted->type());
  const auto first = static_cast<i64>(present.lowest());
  NodePtr part = slice(sorted, first, static_cast<i64>(present.highest()) - first + 1);
  keep_apart_if_small(engine, part, *sorted);
  return part;
}

}  // namespace

NodePtr sort_values(Engine& engine, const NodePtr& values) {
  if (values->length() <= 1) return values;
  Buffer buffer = engine.memory.allocate(values->bytes());
  engine.backend->sort(values->type(), in_memory(engine, values)->data(), buffer.get(),
                       values->length(), engine.memory);
  ++engine.counts.launches;
  return Node::stored(values->type(), values->length(), std::move(buffer));
}

NodePtr sort_present(Engine& engine, const NodePtr& values) {
  return values->length() == 0 ? values : without_missing_ends(engine, sort_values(engine, values));
}

void add_sort_keys(std::vector<SortKey>& keys, const NodePtr& values) {
  if (is_complex_type(values->type())) {
    add_sort_keys(keys, compute(Op::real_part, values));
    add_sort_keys(keys, compute(Op::imaginary_part, values));
  } else {
    keys.push_back({compute(Op::sort_key, values), values->type() == Type::i32 ? 32 : 64});
  }
}

SortKey rank_key(const NodePtr& values, bool missing_last) {
  std::vector<SortKey> keys;
  add_sort_keys(keys, values);
  const auto& [key, bits] = keys.front();
  // The keys of numbers stop short of the highest, so there is room at either end.
  const NodePtr present = missing_last ? key : compute(Op::add, key, alongside(key, i64{1}));
  const i64 missing = missing_last ? static_cast<i64>(~u64{0} >> (64 - bits)) : 0;
  return {compute(Op::select, compute(Op::is_na, values), alongside(key, missing), present), bits};
}

NodePtr sorting_positions(Engine& engine, const std::vector<SortKey>& keys) {
  const i64 length = keys.front().keys->length();
  NodePtr order = Node::position(length);
  for (auto key = keys.rbegin(); key != keys.rend() && length > 1; ++key) {
    const NodePtr arranged = in_memory(engine, Node::gather(key->keys, order));
    const NodePtr items = in_memory(engine, order);
    Buffer buffer = engine.memory.allocate(items->bytes());
    engine.backend->sort_by_key(static_cast<const u64*>(arranged->data()), key->bits,
                                static_cast<const i64*>(items->data()),
                                static_cast<i64*>(buffer.get()), length, engine.memory);
    ++engine.counts.launches;
    order = Node::stored(Type::i64, length, std::move(buffer));
    engine.check_interrupt();
  }
  return order;
}

NodePtr find_duplicates(Engine& engine, const std::vector<SortKey>& keys) {
  const i64 length = keys.front().keys->length();
  NodePtr found = Node::constant(i32{0}, length);
  if (length <= 1) return found;
  const NodePtr order = sorting_positions(engine, keys);
  const NodePtr earlier = slice(order, 0, length - 1);
  const NodePtr later = slice(order, 1, length - 1);
  NodePtr same;
  for (const SortKey& key : keys) {
    const NodePtr equal =
        compute(Op::equal, Node::gather(key.keys, earlier), Node::gather(key.keys, later));
    same = same ? compute(Op::logical_and, same, equal) : equal;
    keep_bounded(engine, same);
  }
  found = stored_copy(engine, found);
  write_at(engine, found->data(), later, same);
  return found;
}

}  // namespace gpuvec
