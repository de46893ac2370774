#include "core/linalg/norms.h"

#include <cmath>

#include "core/algorithms/margins.h"
#include "core/algorithms/search.h"
#include "core/algorithms/sum.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"

namespace gpuvec {
namespace {

f64 largest_total(Engine& engine, const Matrix& matrix, Cube cube) {
  return largest_magnitude(engine,
                           reduce_axis(engine, magnitudes(matrix.node), cube, Margin::MarginSum));
}

}  // namespace

bool all_finite(Engine& engine, const NodePtr& values) {
  return count_truths(engine, compute(Op::is_finite, values)).trues == values->length();
}

NodePtr magnitudes(const NodePtr& values) {
  return compute(Op::modulus, to_precision(values, widened(values->type())));
}

f64 largest_magnitude(Engine& engine, const NodePtr& values) {
  const auto found = reduce<ops::Extremes>(engine, plan_whole(engine, magnitudes(values)));
  return found.missing.count > 0 ? found.missing.value() : found.highest();
}

f64 sum_of_magnitudes(Engine& engine, const NodePtr& values) {
  return sum(engine, magnitudes(values), {false, false}).re;
}

f64 euclidean_norm(Engine& engine, const NodePtr& values) {
  const NodePtr sizes = magnitudes(values);
  const f64 squares = sum_of_magnitudes(engine, compute(Op::square, sizes));
  if (squares > 0x1p-900 && std::isfinite(squares)) return std::sqrt(squares);
  const f64 largest = largest_magnitude(engine, sizes);
  if (largest == 0 || !std::isfinite(largest)) return largest;
  const NodePtr shares = compute(Op::divide, sizes, alongside(sizes, largest));
  return largest * std::sqrt(sum_of_magnitudes(engine, compute(Op::square, shares)));
}

f64 one_norm(Engine& engine, const Matrix& matrix) {
  return largest_total(engine, matrix, {1, matrix.rows, matrix.columns});
}

f64 infinity_norm(Engine& engine, const Matrix& matrix) {
  return largest_total(engine, matrix, {matrix.rows, matrix.columns, 1});
}

}  // namespace gpuvec
