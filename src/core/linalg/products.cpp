#include "core/linalg/products.h"

#include "core/algorithms/sum.h"
#include "core/graph/rearrange.h"
#include "core/linalg/library_call.h"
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

// It stays lazy, and so need never be written. Adding zero gives R's sign to a product that is
// zero.
NodePtr outer_product(Engine& engine, const Matrix& a, const Matrix& b) {
  const i64 length = a.rows * b.columns;
  const NodePtr terms = compute(Op::multiply, repeat(readable(engine, a.node), 1, length),
                                repeat(readable(engine, b.node), a.rows, length));
  return compute(Op::add, terms, constant_of(terms->type(), 0, length));
}

NodePtr times_vector(Engine& engine, const Matrix& a, const NodePtr& x) {
  const Operand matrix = operand_of(engine, a);
  const NodePtr vector = readable(engine, x);
  const Matrix product = blank(engine, vector->type(), a.rows, 1);
  multiply_blocks(engine, vector->type(), matrix.factor(),
                  {block_of({vector, a.columns, 1}), Form::plain}, block_of(product));
  return product.node;
}

NodePtr times_matrix(Engine& engine, const Matrix& a, const Matrix& b) {
  const Operand left = operand_of(engine, a);
  const bool is_gram =
      a.rows == b.columns && (transposed(a).node == b.node || transposed(b).node == a.node);
  const Operand right = is_gram ? left : operand_of(engine, b);
  const Factor second = is_gram ? left.factor().transposed() : right.factor();
  const Type type = left.stored.type();
  const Matrix product = blank(engine, type, a.rows, b.columns);
  if (is_gram) {
    multiply_by_transpose(engine, type, left.factor(), block_of(product));
  } else {
    multiply_blocks(engine, type, left.factor(), second, block_of(product));
  }
  if (a.type() == Type::f64)
    use_blas(engine).restore_missing(left.factor(), second, block_of(product));
  return is_gram ? splice(product, transposed(product).node).node : product.node;
}

NodePtr product_of(Engine& engine, const Matrix& a, const Matrix& b) {
  const i64 length = a.rows * b.columns;
  if (length == 0 || a.columns == 0) return constant_of(a.type(), 0, length);
  if (length == 1) return inner_product(engine, a.node, b.node);
  if (a.columns == 1 && !is_complex_type(a.type())) return outer_product(engine, a, b);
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
