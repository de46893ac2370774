#include "core/linalg/qr.h"

#include <algorithm>

#include "core/algorithms/search.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/linalg/library_call.h"
#include "core/linalg/norms.h"
#include "core/linalg/products.h"
#include "core/linalg/reflections.h"

namespace gpuvec {
namespace {

NodePtr is_below(const NodePtr& positions, i64 limit) {
  return compute(Op::less, positions, alongside(positions, limit));
}

// The elements of `values` at `positions`, and its first for those beyond it.
NodePtr pick(const NodePtr& values, const NodePtr& positions) {
  return Node::gather(values,
                      compute(Op::clamp, positions, alongside(positions, values->length())));
}

Qr as_linpack(const Matrix& factored, const NodePtr& scales) {
  const Type type = factored.type();
  const i64 order = scales->length();
  // The last row is never reflected.
  const i64 reflections = std::min(order, factored.rows - 1);
  const NodePtr zeros = constant_of(type, 0, order);
  // Both leave a column of which nothing remains.
  const NodePtr is_reflected =
      compute(Op::logical_and, compute(Op::not_equal, diagonal_of(factored), zeros),
              is_below(Node::position(order), reflections));
  const NodePtr was_left =
      compute(Op::logical_and, compute(Op::equal, scales, zeros), is_reflected);
  const NodePtr own_scales = compute(Op::select, was_left, constant_of(type, 2, order), scales);

  const NodePtr& values = factored.node;
  const NodePtr upper =
      compute(Op::select, pick(was_left, rows_of(factored)), compute(Op::negate, values), values);
  const NodePtr lower = compute(Op::multiply, values, pick(scales, columns_of(factored)));

  // Where there is no reflection, LINPACK leaves the length of what remains of the column.
  const NodePtr columns = Node::position(factored.columns);
  const NodePtr last_row =
      Node::gather(values, progression(factored.rows - 1, factored.rows, factored.columns));
  return {splice(factored.with(upper), lower),
          compute(Op::select, is_below(columns, reflections), pick(own_scales, columns),
                  compute(Op::absolute, last_row))};
}

}  // namespace

// A column of R is as long as the one that it came from.
bool has_full_rank(Engine& engine, const Matrix& factored, f64 tolerance) {
  const i64 order = factored.shorter_side();
  const Matrix square = corner(factored, order, order);
  const Matrix triangle = upper_triangle(square.with(magnitudes(square.node)));
  const NodePtr shares =
      compute(Op::divide, triangle.node, Node::gather(diagonal_of(triangle), columns_of(triangle)));
  const NodePtr growth =
      compute(Op::r_sqrt, column_sums(engine, triangle.with(compute(Op::square, shares))));
  const NodePtr is_kept = compute(Op::less, growth, alongside(growth, 1 / tolerance));
  return count_truths(engine, is_kept).trues == order;
}

Qr factor_qr(Engine& engine, const Matrix& matrix) {
  const Matrix factored = writable(engine, matrix);
  const NodePtr scales = triangularise(engine, factored);
  const Qr qr = as_linpack(factored, scales);
  return Qr{matrix.with(stored_copy(engine, to_precision(qr.compact.node, matrix.type()))),
            stored_copy(engine, to_precision(qr.scales, matrix.type()))};
}

Matrix apply_q(Engine& engine, const Qr& qr, i64 rank, Form form, const Matrix& sides) {
  const i64 reflections = std::min(rank, qr.compact.rows - 1);
  if (reflections == 0 || sides.columns == 0) return sides;
  const Matrix tails = qr.compact.with(readable(engine, qr.compact.node));
  const NodePtr heads = to_precision(qr.scales, tails.type());
  // A scale is 0 where there is no reflection, and otherwise at least 1.
  const NodePtr inverses =
      compute(Op::divide, constant_of(tails.type(), 1, heads->length()), heads);
  const NodePtr weights = compute(Op::select, compute(Op::to_logical, heads), inverses, heads);
  const Matrix product = writable(engine, sides);
  reflect(engine, {tails, heads, weights}, {0, reflections}, form, block_of(product));
  return sides.with(to_precision(product.node, sides.type()));
}

}  // namespace gpuvec
