#include "core/linalg/matrix.h"

#include <algorithm>
#include <utility>

#include "core/graph/rearrange.h"

namespace gpuvec {
namespace {

NodePtr coordinate(Op op, const Matrix& matrix) {
  const NodePtr positions = Node::position(matrix.rows * matrix.columns);
  return compute(op, positions, alongside(positions, std::max<i64>(matrix.rows, 1)));
}

}  // namespace

NodePtr rows_of(const Matrix& matrix) { return coordinate(Op::wrap, matrix); }
NodePtr columns_of(const Matrix& matrix) { return coordinate(Op::quotient, matrix); }

bool is_lazy_transpose(const Matrix& matrix) {
  return matrix.node->kind() == Node::Kind::gather && matrix.node->transposed_rows > 0 &&
         matrix.node->transposed_rows == matrix.columns;
}

Matrix transposed(const Matrix& matrix) {
  const auto& [node, rows, columns] = matrix;
  if (matrix.shorter_side() <= 1) return {node, columns, rows};
  if (is_lazy_transpose(matrix)) return {node->inputs()[0], columns, rows};
  NodePtr turned =
      Node::gather(node, grid({{Node::position(columns), rows}, {Node::position(rows), 1}}));
  if (turned->kind() == Node::Kind::gather) turned->transposed_rows = rows;
  return {std::move(turned), columns, rows};
}

Matrix adjoint(const Matrix& matrix) {
  const Matrix turned = transposed(matrix);
  return is_complex_type(matrix.type()) ? turned.with(compute(Op::r_conjugate, turned.node))
                                        : turned;
}

Matrix corner(const Matrix& matrix, i64 rows, i64 columns) {
  const NodePtr positions =
      rows == matrix.rows
          ? Node::position(rows * columns)
          : grid({{Node::position(rows), 1}, {Node::position(columns), matrix.rows}});
  return {Node::gather(matrix.node, positions), rows, columns};
}

NodePtr diagonal_of(const Matrix& matrix) {
  return Node::gather(matrix.node, progression(0, matrix.rows + 1, matrix.shorter_side()));
}

Matrix splice(const Matrix& upper, const NodePtr& lower) {
  const NodePtr is_below = compute(Op::less, columns_of(upper), rows_of(upper));
  return upper.with(compute(Op::select, is_below, lower, upper.node));
}

Matrix upper_triangle(const Matrix& matrix) {
  return splice(matrix, constant_of(matrix.type(), 0, matrix.node->length()));
}

Matrix diagonal_matrix(const NodePtr& values, i64 rows, i64 columns) {
  Matrix zeros = {constant_of(values->type(), 0, rows * columns), rows, columns};
  if (zeros.shorter_side() == 0) return zeros;
  const NodePtr column = columns_of(zeros);
  const NodePtr picked =
      Node::gather(values, compute(Op::wrap, column, alongside(column, values->length())));
  return zeros.with(
      compute(Op::select, compute(Op::equal, rows_of(zeros), column), picked, zeros.node));
}

NodePtr constant_of(Type type, f64 value, i64 length) {
  if (type == Type::i32) return Node::constant(static_cast<i32>(value), length);
  return to_precision(is_complex_type(type) ? Node::constant(c128{value, 0}, length)
                                            : Node::constant(value, length),
                      type);
}

}  // namespace gpuvec
