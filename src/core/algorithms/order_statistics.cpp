// Floyd and Rivest's method (1975). A sorted sample gives two pivots that almost surely enclose a
// rank, and the search goes on among the few elements between them. A miss only costs time.
#include "core/algorithms/order_statistics.h"

#include <algorithm>
#include <cmath>

#include "core/algorithms/ordering.h"
#include "core/algorithms/search.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

// Each takes two passes over the data, so with more than these a sort is faster.
constexpr std::size_t max_brackets = 8;

// A GPU sorts this many in the time that it takes to start the passes of a selection.
i64 longest_to_sort(const Engine& engine) {
  return engine.backend->shares_host_memory() ? i64{1} << 13 : i64{1} << 22;
}

// Two positions in the sorted sample, and the ranks that are expected between their values.
struct Bracket {
  i64 low, high;
  std::vector<i64> ranks;
};

std::vector<Bracket> brackets_for(const std::vector<i64>& ranks, i64 length, i64 samples) {
  // At least four standard deviations of a rank's place in the sample.
  const auto margin = static_cast<i64>(2 * std::sqrt(static_cast<f64>(samples)));
  const f64 share = static_cast<f64>(samples) / static_cast<f64>(length);
  std::vector<Bracket> brackets;
  for (const i64 rank : ranks) {
    const auto place = static_cast<i64>(static_cast<f64>(rank) * share);
    const i64 low = std::max<i64>(place - margin, 0);
    // A bracket that went on growing would leave nearly all of the data for the next round.
    if (brackets.empty() || low > brackets.back().low + 4 * margin)
      brackets.push_back({low, 0, {}});
    brackets.back().high = std::min(place + margin, samples - 1);
    brackets.back().ranks.push_back(rank);
  }
  return brackets;
}

// The key is fixed, so R's random numbers are left alone and a repeat does the same work.
NodePtr sample_of(const NodePtr& values, i64 samples) {
  const NodePtr steps = Node::position(samples);
  const NodePtr draws = Node::apply(Op::uniform, Type::f64, {alongside(steps, i64{1975}), steps});
  const NodePtr spots =
      compute(Op::multiply, draws, alongside(steps, static_cast<f64>(values->length())));
  const NodePtr positions = compute(Op::to_position, compute(Op::r_ceiling, spots));
  return Node::gather(values, compute(Op::clamp, positions, alongside(steps, values->length())));
}

void select(Engine& engine, const NodePtr& values, const std::vector<i64>& ranks,
            std::vector<f64>& found);

void select_around(Engine& engine, const NodePtr& values, f64 low, f64 high,
                   const std::vector<i64>& ranks, std::vector<f64>& found) {
  const NodePtr zones =
      compute(Op::zone_of, values, alongside(values, low), alongside(values, high));
  const auto tally = reduce<ops::Tally>(engine, plan_whole(engine, zones));
  auto rank = ranks.begin();
  i64 begin = 0;
  for (i32 zone = 0; zone < ops::zones; ++zone) {
    const i64 count = zone == ops::above_pivots ? values->length() - begin : tally.counts[zone];
    std::vector<i64> inner;
    for (; rank != ranks.end() && *rank < begin + count; ++rank) inner.push_back(*rank - begin);
    if (zone == ops::at_low_pivot || zone == ops::at_high_pivot) {
      found.insert(found.end(), inner.size(), zone == ops::at_low_pivot ? low : high);
    } else if (!inner.empty()) {
      const NodePtr mask = compute(Op::equal, zones, alongside(values, zone));
      const NodePtr rest =
          stored_copy(engine, Node::gather(values, marked_positions(engine, mask, count)));
      select(engine, rest, inner, found);
    }
    begin += count;
  }
}

// No value is missing. Appends to `found`.
void select(Engine& engine, const NodePtr& values, const std::vector<i64>& ranks,
            std::vector<f64>& found) {
  const i64 length = values->length();
  const auto samples = static_cast<i64>(std::pow(static_cast<f64>(length), 2.0 / 3));
  const std::vector<Bracket> brackets = brackets_for(ranks, length, samples);
  const bool has_room_to_sort = 4 * values->bytes() <= engine.memory.room();
  if (length <= longest_to_sort(engine) || (brackets.size() > max_brackets && has_room_to_sort)) {
    const std::vector<f64> picked = read_at(engine, sort_values(engine, values), ranks);
    found.insert(found.end(), picked.begin(), picked.end());
    return;
  }
  std::vector<i64> places;
  for (const Bracket& bracket : brackets) places.insert(places.end(), {bracket.low, bracket.high});
  const std::vector<f64> pivots =
      read_at(engine, sort_values(engine, sample_of(values, samples)), places);
  for (std::size_t k = 0; k < brackets.size(); ++k) {
    select_around(engine, values, pivots[2 * k], pivots[2 * k + 1], brackets[k].ranks, found);
    engine.check_interrupt();
  }
}

}  // namespace

std::vector<f64> order_statistics(Engine& engine, const NodePtr& values,
                                  const std::vector<i64>& ranks) {
  std::vector<f64> found;
  if (ranks.empty()) return found;
  const NodePtr reals = to_precision(values, Type::f64);
  // As infinities, the missing values change none of the lower ranks.
  const NodePtr last = alongside(values, ops::infinity<f64>());
  select(engine, compute(Op::select, compute(Op::is_na, values), last, reals), ranks, found);
  return found;
}

}  // namespace gpuvec
