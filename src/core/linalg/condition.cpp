// Hager's method, as Higham refined it in "FORTRAN codes for estimating the one-norm of a real or
// complex matrix" (1988).
#include "core/linalg/condition.h"

#include <algorithm>
#include <cmath>

#include "core/algorithms/search.h"
#include "core/linalg/matrix.h"
#include "core/linalg/norms.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

constexpr int max_columns_tried = 4;

NodePtr as_type(Type type, const NodePtr& reals) {
  return type == Type::f64 ? reals : compute(Op::make_complex, reals, alongside(reals, 0.0));
}

// That of zero is 1.
NodePtr signs_of(const NodePtr& vector) {
  const NodePtr sizes = magnitudes(vector);
  return compute(Op::select, compute(Op::greater, sizes, alongside(sizes, 0.0)),
                 compute(Op::divide, vector, as_type(vector->type(), sizes)),
                 constant_of(vector->type(), 1, vector->length()));
}

NodePtr unit_vector(i64 order, f64 index) {
  const NodePtr is_chosen =
      compute(Op::equal, Node::position(order), Node::constant(static_cast<i64>(index) - 1, order));
  return to_precision(is_chosen, Type::f64);
}

// From 1 to 2, with alternating signs. It catches the matrices that mislead the search.
NodePtr zigzag(i64 order) {
  const NodePtr positions = Node::position(order);
  const NodePtr steps = to_precision(positions, Type::f64);
  const NodePtr sizes =
      compute(Op::add, alongside(steps, 1.0),
              compute(Op::divide, steps, alongside(steps, static_cast<f64>(order - 1))));
  const NodePtr parity = compute(Op::wrap, positions, alongside(positions, i64{2}));
  return compute(Op::select, compute(Op::equal, parity, alongside(positions, i64{0})), sizes,
                 compute(Op::negate, sizes));
}

}  // namespace

f64 estimate_one_norm(Engine& engine, Type type, i64 order, const LinearMap& apply) {
  const auto n = static_cast<f64>(order);
  NodePtr image = apply(constant_of(type, 1 / n, order), Form::plain);
  f64 estimate = sum_of_magnitudes(engine, image);
  f64 column = 0;
  for (int tried = 0; tried < max_columns_tried; ++tried) {
    if (order == 1 || !std::isfinite(estimate)) return estimate;
    const NodePtr slopes = magnitudes(apply(signs_of(image), Form::adjoint));
    const f64 steepest = read_at(engine, first_maxima(engine, slopes, 1), {0}).front();
    if (std::isnan(steepest)) return steepest;
    if (steepest == column) break;
    column = steepest;
    image = apply(as_type(type, unit_vector(order, column)), Form::plain);
    const f64 norm = sum_of_magnitudes(engine, image);
    if (norm <= estimate) break;
    estimate = norm;
  }
  const f64 last = sum_of_magnitudes(engine, apply(as_type(type, zigzag(order)), Form::plain));
  return std::isnan(last) ? last : std::max(estimate, last / (1.5 * n));
}

}  // namespace gpuvec
