#include "core/algorithms/sampling.h"

#include <cmath>
#include <vector>

#include "core/algorithms/cumulative.h"
#include "core/algorithms/ordering.h"
#include "core/algorithms/search.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"

namespace gpuvec {
namespace {

// A Feistel cipher needs many rows and columns to pass for a random permutation.
constexpr i64 most_to_shuffle_by_sorting = i64{1} << 16;

NodePtr uniform_positions(i64 key, i64 bound, i64 size) {
  return keyed(Op::draw_position, Type::i64, key, size, Node::constant(bound, size));
}

NodePtr first_in_order(Engine& engine, const std::vector<SortKey>& keys, i64 size) {
  const NodePtr order = sorting_positions(engine, keys);
  NodePtr first = slice(order, 0, size);
  keep_apart_if_small(engine, first, *order);
  return first;
}

// Each member arrives after an exponential time, at the rate of its weight: Efraimidis and Spirakis
// (2006). Logarithms keep tiny weights apart, and a weight of zero comes last.
NodePtr by_arrival(Engine& engine, i64 key, const NodePtr& weights, i64 size) {
  const NodePtr waits =
      keyed(Op::draw_exponential, Type::f64, key, weights->length(), alongside(weights, 1.0));
  std::vector<SortKey> keys;
  add_sort_keys(keys,
                compute(Op::subtract, compute(Op::r_log, waits), compute(Op::r_log, weights)));
  return first_in_order(engine, keys, size);
}

NodePtr by_inversion(Engine& engine, i64 key, const NodePtr& weights, f64 heaviest, i64 size) {
  // Zeros are left out, so that no rounding in the sums can give them a chance.
  const NodePtr members =
      marked_positions(engine, compute(Op::greater, weights, alongside(weights, 0.0)));
  const NodePtr kept = Node::gather(weights, members);
  // Scaled, so that their sum neither overflows nor is subnormal.
  const NodePtr totals =
      running_totals(engine, compute(Op::divide, kept, alongside(kept, heaviest)), Scan::RunningSum)
          .node;
  store(engine, totals);
  const NodePtr total = Node::gather(totals, Node::constant(totals->length() - 1, size));
  const NodePtr targets = compute(Op::multiply, keyed(Op::uniform, Type::f64, key, size), total);
  return Node::gather(members, Node::search(totals, targets));
}

}  // namespace

NodePtr sample_positions(Engine& engine, Entropy& entropy, i64 population, i64 size, bool replace) {
  if (replace) return uniform_positions(entropy.key(), population, size);
  if (population <= most_to_shuffle_by_sorting) {
    constexpr int bits = 62;
    const NodePtr keys = uniform_positions(entropy.key(), i64{1} << bits, population);
    return first_in_order(engine, {{keys, bits}}, size);
  }
  const auto rows = static_cast<i64>(std::sqrt(static_cast<f64>(population)));
  return keyed(Op::permute, Type::i64, entropy.key(), size, Node::constant(population, size),
               Node::constant(rows, size));
}

NodePtr sample_by_weight(Engine& engine, Entropy& entropy, const Weights& weights, i64 size,
                         bool replace) {
  return replace ? by_inversion(engine, entropy.key(), weights.values, weights.heaviest, size)
                 : by_arrival(engine, entropy.key(), weights.values, size);
}

}  // namespace gpuvec
