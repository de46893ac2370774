#include "core/algorithms/margins.h"

#include <algorithm>
#include <utility>

#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

// Few totals are split into parts, so that any shape fills a GPU. The shape alone decides how,
// and so the order of the additions. The parts take at most 4 MB.
Strands divide(Cube cube, bool is_for_gpu) {
  constexpr i64 threads_wanted = i64{1} << 18;
  constexpr i64 least_for_a_lane = 4;
  constexpr int warp = 32;
  constexpr int block = 256;
  int lanes = 1;
  // More than a warp take longer to merge, which pays only while the GPU is not full.
  const auto may_widen = [&] {
    return lanes < warp ||
           (is_for_gpu && lanes < block && 2 * cube.after * lanes <= threads_wanted);
  };
  while (cube.before == 1 && may_widen() && cube.along >= 2 * least_for_a_lane * lanes) lanes *= 2;
  // Parts cost a second pass, which a block is spared unless its threads have many steps.
  const i64 least_for_a_part = lanes == block && cube.along >= i64{64} * block ? 8 : 64;
  const i64 parts = std::max<i64>(1, std::min(threads_wanted / (cube.before * cube.after * lanes),
                                              cube.along / (least_for_a_part * lanes)));
  return {cube.before * cube.along, cube.before * parts, lanes, parts > 1};
}

}  // namespace

NodePtr reduce_axis(Engine& engine, const NodePtr& values, Cube cube, Margin margin) {
  const i64 count = cube.before * cube.after;
  if (count * cube.along != values->length()) {
    throw Error(Fault::internal_error, "An array does not have the extents of its reduction.");
  }
  if (values->length() == 0) {
    return Node::constant(margin == Margin::MarginMaximum ? -ops::infinity<f64>() : 0, count);
  }
  const Strands strands = margin == Margin::MarginRoundedSum
                              ? Strands{cube.before * cube.along, cube.before, 1, false}
                              : divide(cube, !engine.backend->shares_host_memory());
  const Cube left = {cube.before, strands.partial ? 2 * strands.width / cube.before : 1,
                     cube.after};
  Buffer buffer = engine.memory.allocate(bytes_of(Type::f64, count * left.along));
  reduce_strands(engine, plan_whole(engine, values), strands, margin,
                 static_cast<f64*>(buffer.get()));
  NodePtr totals = Node::stored(Type::f64, count * left.along, std::move(buffer));
  return strands.partial ? reduce_axis(engine, totals, left, margin) : totals;
}

}  // namespace gpuvec
