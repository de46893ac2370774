#include "core/linalg/solvers.h"

#include <cmath>

#include "core/algorithms/search.h"
#include "core/algorithms/sum.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/linalg/condition.h"
#include "core/linalg/library_call.h"
#include "core/linalg/norms.h"
#include "core/linalg/tiles.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

// Solves with a triangle: as much of the corner of `stored` as `sides` has rows.
void solve_in_place(Engine& engine, const Matrix& stored, bool upper, bool unit_diagonal, Form form,
                    const Matrix& sides) {
  const Block square = part_of(stored.type(), block_of(stored), {0, sides.rows}, {0, sides.rows});
  substitute(engine, stored.type(), {{square, form}, upper, unit_diagonal}, block_of(sides));
}

}  // namespace

Matrix solve_triangular(Engine& engine, const Matrix& triangle, bool upper, Form form,
                        const Matrix& sides) {
  if (is_lazy_transpose(triangle) && form != Form::adjoint) {
    const Form other = form == Form::plain ? Form::transposed : Form::plain;
    return solve_triangular(engine, transposed(triangle), !upper, other, sides);
  }
  const Matrix solution = writable(engine, sides);
  solve_in_place(engine, triangle.with(readable(engine, triangle.node)), upper, false, form,
                 solution);
  return sides.with(to_precision(solution.node, sides.type()));
}

i64 first_zero(Engine& engine, const NodePtr& values) {
  const NodePtr is_nonzero = compute(Op::to_logical, values);
  const NodePtr is_zero = compute(Op::logical_not, is_nonzero);
  if (count_truths(engine, is_zero).trues == 0) return 0;
  const NodePtr first = first_maxima(engine, to_precision(is_zero, Type::f64), 1);
  return static_cast<i64>(read_at(engine, first, {0}).front());
}

Lu::Lu(Engine& engine, const Matrix& matrix)
    : engine_(engine),
      factors_(writable(engine, matrix)),
      pivots_(blank(engine, Type::i64, matrix.rows)) {
  const Outcome outcome(engine);
  use_lapack(engine).factor_lu(factors_.type(), block_of(factors_),
                               static_cast<i64*>(pivots_->data()), outcome.address());
  zero_pivot_ = outcome.failed_step();
}

Matrix Lu::solve(const Matrix& sides) const {
  const Matrix solution = writable(engine_, sides);
  const Outcome outcome(engine_);  // It could only report a wrong argument, so is not waited for.
  const Type type = factors_.type();
  Lapack& lapack = use_lapack(engine_);
  in_slices(engine_, {0, sides.columns}, sides_at_once(type, sides.rows), [&](Range columns) {
    lapack.solve_lu(type, factors_.node->data(), static_cast<const i64*>(pivots_->data()),
                    part_of(type, block_of(solution), {0, sides.rows}, columns), outcome.address());
  });
  return sides.with(to_precision(solution.node, sides.type()));
}

// The pivots are left out: they only permute the inverse's columns, which keeps its norm.
NodePtr Lu::divide(const NodePtr& vector, Form form) const {
  const Matrix quotient =
      writable(engine_, {to_precision(vector, factors_.type()), factors_.rows, 1});
  const bool upper_first = form != Form::plain;
  for (const bool upper : {upper_first, !upper_first}) {
    solve_in_place(engine_, factors_, upper, !upper, form, quotient);
  }
  return to_precision(quotient.node, vector->type());
}

f64 Lu::reciprocal_condition(f64 norm) const {
  // The inverse of a very large or small matrix would leave the range of its type.
  const f64 scale = std::sqrt(norm);
  const auto scaled_inverse = [&](const NodePtr& vector, Form form) {
    return divide(compute(Op::multiply, vector, constant_of(vector->type(), scale, factors_.rows)),
                  form);
  };
  const f64 estimate =
      estimate_one_norm(engine_, widened(factors_.type()), factors_.rows, scaled_inverse);
  return estimate > 0 ? 1 / (estimate * scale) : 0;
}

bool Lu::is_clearly_regular(f64 norm, f64 least) const {
  // Up to this order the inverse takes less time than the estimate's waits.
  constexpr i64 largest_order = 256;
  const i64 order = factors_.rows;
  if (order > largest_order) return false;
  const Matrix inverse = solve(diagonal_matrix(constant_of(factors_.type(), 1, 1), order, order));
  // No estimate exceeds the true norm, but for rounding.
  return 4 * least * norm * one_norm(engine_, inverse) < 1;
}

Determinant Lu::determinant() const {
  if (zero_pivot_ > 0) return {-ops::infinity<f64>(), 0, 1};
  const NodePtr diagonal = to_precision(diagonal_of(factors_), Type::f64);
  const NodePtr is_negative = compute(Op::less, diagonal, alongside(diagonal, 0.0));
  const NodePtr is_swapped = compute(Op::less, progression(1, 1, factors_.rows), pivots_);
  const i64 flips = count_truths(engine_, compute(Op::not_equal, is_negative, is_swapped)).trues;
  const NodePtr sizes = magnitudes(diagonal);
  return {sum(engine_, compute(Op::r_log, sizes), {false, false}).re,
          reduce<ops::Product>(engine_, plan_part(engine_, sizes)).product.value(),
          flips % 2 == 0 ? 1 : -1};
}

Cholesky factor_cholesky(Engine& engine, const Matrix& matrix) {
  const Matrix factor = writable(engine, matrix);
  const Outcome outcome(engine);
  use_lapack(engine).factor_cholesky(factor.type(), block_of(factor), outcome.address());
  return {factor.with(to_precision(factor.node, matrix.type())), outcome.failed_step()};
}

}  // namespace gpuvec
