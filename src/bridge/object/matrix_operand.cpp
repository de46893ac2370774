#include "bridge/object/matrix_operand.h"

#include <climits>
#include <utility>
#include <vector>

#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "core/runtime/error.h"

namespace gpuvec {

Type algebra_type(SEXP x, SEXP y) {
  const Type type = common_type(x, y);
  return type == Type::i32 ? Type::f64 : type;
}

Matrix matrix_of(Call& call, SEXP x, Type type, i64 rows, i64 columns) {
  require_operand(call, x, "x");
  Matrix matrix = {node_of(call, x, "x"), rows, columns};
  if (matrix.node->length() != rows * columns) {
    throw Error(Fault::internal_error, "A matrix's extents do not match its length.");
  }
  if (matrix.type() == type) return matrix;
  if (!is_lazy_transpose(matrix)) return matrix.with(promote(matrix.node, type));
  const Matrix source = transposed(matrix);
  return transposed(source.with(promote(source.node, type)));
}

Matrix matrix_of(Call& call, SEXP x, Type type) {
  const std::vector<i64> extents = extents_in(shape_of(x).dim);
  if (extents.size() == 2) return matrix_of(call, x, type, extents[0], extents[1]);
  if (Rf_xlength(x) > INT_MAX) call.reject("x", x, "short enough to be a column");
  return matrix_of(call, x, type, Rf_xlength(x), 1);
}

Matrix matrix_of(Call& call, SEXP x) { return matrix_of(call, x, algebra_type(x, x)); }

i64 plain_columns(SEXP x, i64 rows) {
  if (!is_operand(x) || rows == 0) return 0;
  const Shape shape = shape_of(x);
  if (shape.dim == R_NilValue) return shape.length == rows ? 1 : 0;
  const std::vector<i64> extents = extents_in(shape.dim);
  return extents.size() == 2 && extents[0] == rows && shape.dimnames == R_NilValue ? extents[1] : 0;
}

SEXP make_numbers(Call& call, NodePtr node, SEXP shape) {
  const SEXPTYPE r_type = r_type_for(node->type());
  return make_array(call, std::move(node), r_type, shape == R_NilValue ? Shape{} : shape_in(shape));
}

SEXP make_matrix(Call& call, const Matrix& matrix) {
  if (!matrix.node) return R_NilValue;
  const Rcpp::IntegerVector dim = {static_cast<int>(matrix.rows), static_cast<int>(matrix.columns)};
  return make_array(call, matrix.node, r_type_for(matrix.type()), {0, dim});
}

SEXP make_shaped(Call& call, const Matrix& matrix, SEXPTYPE r_type) {
  const Shield dim(safely([] { return Rf_allocVector(INTSXP, 2); }));
  INTEGER(dim)[0] = static_cast<int>(matrix.rows);
  INTEGER(dim)[1] = static_cast<int>(matrix.columns);
  return make_array(call, matrix.node, r_type, {0, dim});
}

}  // namespace gpuvec
