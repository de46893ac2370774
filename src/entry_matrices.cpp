// Entry points for products, norms and the parts of a matrix. R has checked the arguments.
#include <string>
#include <vector>

#include "bridge/object/matrix_operand.h"
#include "bridge/object/operand.h"
#include "core/graph/planner.h"
#include "core/linalg/norms.h"
#include "core/linalg/products.h"

using namespace gpuvec;

// `extents` are the product's rows, the inner extent and its columns. `turned` says which operands
// enter as their transposes. A NULL `y` is `x` again.
// [[Rcpp::export(rng = false)]]
SEXP cpp_multiply(SEXP x, SEXP y, const std::vector<double>& extents,
                  const std::vector<int>& turned, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const auto rows = static_cast<i64>(extents.at(0));
    const auto inner = static_cast<i64>(extents.at(1));
    const auto columns = static_cast<i64>(extents.at(2));
    const Type type = algebra_type(x, y == R_NilValue ? x : y);
    if (rows * columns == 0) return make_numbers(call, Node::empty(type), shape);
    const auto operand = [&](SEXP value, int side, i64 height, i64 width) {
      return turned.at(side) != 0 ? transposed(matrix_of(call, value, type, width, height))
                                  : matrix_of(call, value, type, height, width);
    };
    const Matrix a = operand(x, 0, rows, inner);
    const Matrix b = y == R_NilValue ? transposed(a) : operand(y, 1, inner, columns);
    return make_numbers(call, multiply(call.engine(), a, b).node, shape);
  });
}

// `kind` is "O", "I", "F" or "M", and `x` is not empty.
// [[Rcpp::export(rng = false)]]
SEXP cpp_norm(SEXP x, const std::string& kind, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    Engine& engine = call.engine();
    const Matrix matrix = matrix_of(call, x);
    if (kind == "O") return Rcpp::wrap(one_norm(engine, matrix));
    if (kind == "I") return Rcpp::wrap(infinity_norm(engine, matrix));
    return Rcpp::wrap((kind == "F" ? euclidean_norm : largest_magnitude)(engine, matrix.node));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_diagonal(SEXP x, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const Matrix matrix = matrix_of(call, x, type_of_operand(x));
    const NodePtr diagonal = diagonal_of(matrix);
    keep_apart_if_small(call.engine(), diagonal, *matrix.node);
    return make_array(call, diagonal, TYPEOF(x), shape_in(shape));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_diagonal_matrix(SEXP x, int rows, int columns, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    return make_array(call, diagonal_matrix(node_of(call, x, "x"), rows, columns).node, TYPEOF(x),
                      shape_in(shape));
  });
}

// The upper triangle of the first `rows` rows.
// [[Rcpp::export(rng = false)]]
SEXP cpp_upper_triangle(SEXP x, int rows, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const Matrix matrix = matrix_of(call, x);
    const Matrix part = upper_triangle(corner(matrix, rows, matrix.columns));
    keep_apart_if_small(call.engine(), part.node, *matrix.node);
    return make_numbers(call, part.node, shape);
  });
}
