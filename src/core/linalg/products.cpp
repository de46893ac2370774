#include "core/linalg/products.h"

#include "core/algorithms/sum.h"
#include "core/linalg/library_call.h"
#include "core/linalg/norms.h"
#include "core/linalg/tiles.h"

namespace gpuvec {
namespace {

struct Operand {
  Matrix stored;
  Form form;
  Factor factor() const { return {block_of(stored), form}; }
};

Operand operand_of(Engine& engine, const Matrix& matrix) {
  const bool turned = is_lazy_transpose(matrix);
  const Matrix source = turned ? transposed(matrix) : matrix;
  return {source.with(readable(engine, source.node)), turned ? Form::transposed : Form::plain};
}

// As a reduction it fuses with what feeds it, and a loop can read its result at no cost.
NodePtr inner_product(Engine& engine, const NodePtr& x, const NodePtr& y) {
  const c128 total = sum(engine, compute(Op::multiply, x, y), {false, false});
  return is_complex_type(x->type()) ? Node::constant(total, 1) : Node::constant(total.re, 1);
}

NodePtr times_vector(Engine& engine, const Matrix& a, const NodePtr& x) {
  const Operand matrix = operand_of(engine, a);
  const NodePtr vector = readable(engine, x);
  const Matrix product = blank(engine, vector->type(), a.rows, 1);
  multiply_blocks(engine, vector->type(), matrix.factor(),
                  {block_of({vector, a.columns, 1}), Form::plain}, block_of(product));
  return product.node;
}

// Positive for each row that has an NA which is no mere NaN.
NodePtr rows_with_na(Engine& engine, const Matrix& matrix) {
  const NodePtr& values = matrix.node;
  const NodePtr is_marked =
      compute(Op::greater, compute(Op::is_na, values), compute(Op::is_nan, values));
  return row_sums(engine, matrix.with(to_precision(is_marked, Type::f64)));
}

// Nothing promises that tensor cores keep the bits that tell NA from NaN.
NodePtr with_na_restored(Engine& engine, const Matrix& product, const Matrix& a, const Matrix& b) {
  const NodePtr marks =
      compute(Op::add, Node::gather(rows_with_na(engine, a), rows_of(product)),
              Node::gather(rows_with_na(engine, transposed(b)), columns_of(product)));
  return compute(Op::select, compute(Op::greater, marks, alongside(marks, 0.0)),
                 missing_values(product.type(), marks->length()), product.node);
}

NodePtr times_matrix(Engine& engine, const Matrix& a, const Matrix& b) {
  const Operand left = operand_of(engine, a);
  const bool is_gram = transposed(a).node == b.node || transposed(b).node == a.node;
  const Type type = left.stored.type();
  const Matrix product = blank(engine, type, a.rows, b.columns);
  if (is_gram && a.rows == b.columns) {
    multiply_by_transpose(engine, type, left.factor(), block_of(product));
    // Some BLAS skip zeros there, and so would miss that 0 * Inf is NaN.
    if (all_finite(engine, diagonal_of(product)))
      return splice(product, transposed(product).node).node;
  }
  const Operand right = operand_of(engine, b);
  multiply_blocks(engine, type, left.factor(), right.factor(), block_of(product));
  const bool may_lack_na = a.type() == Type::f64 && !all_finite(engine, product.node);
  return may_lack_na ? with_na_restored(engine, product, a, b) : product.node;
}

NodePtr product_of(Engine& engine, const Matrix& a, const Matrix& b) {
  const i64 length = a.rows * b.columns;
  if (length == 0 || a.columns == 0) return constant_of(a.type(), 0, length);
  if (length == 1) return inner_product(engine, a.node, b.node);
  if (b.columns == 1) return times_vector(engine, a, b.node);
  if (a.rows == 1) return times_vector(engine, transposed(b), a.node);
  return times_matrix(engine, a, b);
}

}  // namespace

Matrix multiply(Engine& engine, const Matrix& a, const Matrix& b) {
  return {to_precision(product_of(engine, a, b), a.type()), a.rows, b.columns};
}

NodePtr row_sums(Engine& engine, const Matrix& matrix) {
  const Matrix ones = {constant_of(matrix.type(), 1, matrix.columns), matrix.columns, 1};
  return multiply(engine, matrix, ones).node;
}

NodePtr column_sums(Engine& engine, const Matrix& matrix) {
  return row_sums(engine, transposed(matrix));
}

}  // namespace gpuvec
