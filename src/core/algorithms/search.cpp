#include "core/algorithms/search.h"

#include <limits>
#include <utility>
#include <vector>

#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

NodePtr first_maxima_one_by_one(Engine& engine, const NodePtr& values, i64 runs) {
  const i64 run_length = values->length() / runs;
  std::vector<f64> indices;
  for (i64 run = 0; run < runs; ++run) {
    const Program program = plan_whole(engine, slice(values, run * run_length, run_length));
    const i64 index = reduce<ops::FirstMaximum>(engine, program).index;
    indices.push_back(index == 0 ? ops::na<f64>() : static_cast<f64>(index));
    engine.check_interrupt();
  }
  NodePtr found =
      runs == 1 ? Node::constant(indices[0], 1) : upload(engine, Type::f64, runs, indices.data());
  return run_length <= std::numeric_limits<i32>::max() ? compute(Op::to_integer, found) : found;
}

}  // namespace

TruthCounts count_truths(Engine& engine, const NodePtr& mask) {
  const auto sum = reduce<ops::IntegerSum>(engine, plan_whole(engine, mask));
  return {(sum.carry << 32) + sum.total, sum.missing};
}

NodePtr marked_positions(Engine& engine, const NodePtr& mask, i64 count) {
  NodePtr positions = Node::marked(mask, count);
  store(engine, positions);
  return positions;
}

NodePtr marked_positions(Engine& engine, const NodePtr& mask) {
  const TruthCounts counts = count_truths(engine, mask);
  if (counts.trues == mask->length()) return Node::position(counts.trues);
  return marked_positions(engine, mask, counts.trues + counts.missing);
}

NodePtr tally(Engine& engine, const NodePtr& codes, i32 bins) {
  constexpr i64 slice_length = i64{1} << 27;
  NodePtr counts = stored_copy(engine, Node::constant(i64{0}, bins));
  const NodePtr in_memory = codes->is_stored() ? codes : stored_copy(engine, codes);
  ++engine.counts.launches;
  in_slices(engine, {0, codes->length()}, slice_length, [&](Range slice) {
    engine.backend->tally(static_cast<const i32*>(in_memory->data()) + slice.begin, slice.size(),
                          static_cast<i64*>(counts->data()), bins);
  });
  return counts;
}

NodePtr first_maxima(Engine& engine, const NodePtr& values, i64 runs) {
  if (values->length() == 0) return missing_values(Type::i32, runs);
  const i64 run_length = values->length() / runs;
  const Program program = plan_whole(engine, values);
  if (run_length > engine.backend->slice_length(program) ||
      run_length > std::numeric_limits<i32>::max()) {
    return first_maxima_one_by_one(engine, values, runs);
  }
  Buffer buffer = engine.memory.allocate(bytes_of(Type::i32, runs));
  find_maxima(engine, program, run_length, static_cast<i32*>(buffer.get()));
  return Node::stored(Type::i32, runs, std::move(buffer));
}

}  // namespace gpuvec
