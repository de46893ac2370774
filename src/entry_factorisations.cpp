// Entry points for linear systems and decompositions. R has checked the shapes, and none is empty.
// NULL leaves the call to the host.
#include <cmath>
#include <optional>

#include "bridge/object/matrix_operand.h"
#include "bridge/object/operand.h"
#include "core/linalg/norms.h"
#include "core/linalg/qr.h"
#include "core/linalg/solvers.h"
#include "core/linalg/spectra.h"

using namespace gpuvec;
using Rcpp::List;
using Rcpp::Named;

namespace {

SEXP failure(const char* kind, double figure) { return List::create(Named(kind) = figure); }

SEXP make_spectrum(Call& call, const Spectrum& spectrum) {
  const Shield values(make_numbers(call, spectrum.values, R_NilValue));
  const Shield left(make_matrix(call, spectrum.left));
  const Shield right(make_matrix(call, spectrum.right));
  return List::create(Named("values") = SEXP{values}, Named("left") = SEXP{left},
                      Named("right") = SEXP{right});
}

}  // namespace

// The solution, or a list with the `zero_pivot` or the `condition`. A NULL `b` is the identity. A
// NaN `tolerance` is the precision's own.
// [[Rcpp::export(rng = false)]]
SEXP cpp_solve(SEXP a, SEXP b, double tolerance, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    Engine& engine = call.engine();
    const Type type = algebra_type(a, b == R_NilValue ? a : b);
    const Matrix matrix = matrix_of(call, a, type);
    const f64 norm = one_norm(engine, matrix);
    if (!std::isfinite(norm)) return R_NilValue;
    const Lu lu(engine, matrix);
    if (lu.zero_pivot() > 0) return failure("zero_pivot", lu.zero_pivot());
    const f64 epsilon = is_single(type) ? ops::Limits<f32>::epsilon : ops::Limits<f64>::epsilon;
    const f64 least = std::isnan(tolerance) ? epsilon : tolerance;
    if (least > 0 && !lu.is_clearly_regular(norm, least)) {
      const f64 condition = lu.reciprocal_condition(norm);
      if (condition < least) return failure("condition", condition);
    }
    const Matrix sides = b == R_NilValue
                             ? diagonal_matrix(constant_of(type, 1, 1), matrix.rows, matrix.rows)
                             : matrix_of(call, b, type);
    return make_numbers(call, lu.solve(sides).node, shape);
  });
}

// The solution for the corner of `r` that `x` fits, or a list with the `zero_pivot`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_solve_triangular(SEXP r, SEXP x, bool upper, bool transpose, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    Engine& engine = call.engine();
    const Type type = algebra_type(r, x);
    const Matrix triangle = matrix_of(call, r, type);
    const Matrix sides = matrix_of(call, x, type);
    const i64 zero = first_zero(engine, diagonal_of(corner(triangle, sides.rows, sides.rows)));
    if (zero > 0) return failure("zero_pivot", static_cast<double>(zero));
    const Form form = transpose ? Form::transposed : Form::plain;
    return make_numbers(call, solve_triangular(engine, triangle, upper, form, sides).node, shape);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_determinant(SEXP x, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    const Matrix matrix = matrix_of(call, x);
    if (!all_finite(call.engine(), matrix.node)) return R_NilValue;
    const Determinant found = Lu(call.engine(), matrix).determinant();
    return List::create(Named("log_modulus") = found.log_modulus, Named("modulus") = found.modulus,
                        Named("sign") = found.sign);
  });
}

// The factor, or a list with the `order` of the minor that is not positive.
// [[Rcpp::export(rng = false)]]
SEXP cpp_cholesky(SEXP x, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    Engine& engine = call.engine();
    const Matrix matrix = matrix_of(call, x);
    const Cholesky found = factor_cholesky(engine, matrix);
    if (found.failed_order > 0) {
      const bool is_finite = all_finite(engine, upper_triangle(matrix).node);
      return is_finite ? failure("order", found.failed_order) : R_NilValue;
    }
    // Whatever is not finite reaches the diagonal.
    if (!all_finite(engine, diagonal_of(found.factor))) return R_NilValue;
    return make_numbers(call, found.factor.node, shape);
  });
}

// `x` is finite.
// [[Rcpp::export(rng = false)]]
SEXP cpp_qr(SEXP x, double tolerance, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    const Qr found = factor_qr(call.engine(), matrix_of(call, x));
    const bool is_full = has_full_rank(call.engine(), found.compact, tolerance);
    const Shield compact(make_numbers(call, found.compact.node, shape));
    const Shield scales(make_numbers(call, found.scales, R_NilValue));
    return List::create(Named("qr") = SEXP{compact}, Named("qraux") = SEXP{scales},
                        Named("is_full") = is_full);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_apply_q(SEXP compact, SEXP scales, int rank, SEXP y, bool transpose, SEXP shape,
                 SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const Type type = algebra_type(compact, y);
    const Qr qr = {matrix_of(call, compact, type), matrix_of(call, scales, type).node};
    const Matrix product =
        apply_q(call.engine(), qr, rank, transpose ? Form::transposed : Form::plain,
                matrix_of(call, y, type));
    return make_numbers(call, product.node, shape);
  });
}

// In these two `x` is finite, and the result has the `values`, and the `left` and `right` vectors.
// [[Rcpp::export(rng = false)]]
SEXP cpp_svd(SEXP x, int left, int right, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    return make_spectrum(call, decompose_singular(call.engine(), matrix_of(call, x), left, right));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_eigen(SEXP x, bool test_symmetry, bool with_vectors, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const Matrix matrix = matrix_of(call, x);
    if (test_symmetry && !is_hermitian(call.engine(), matrix)) return R_NilValue;
    return make_spectrum(call, decompose_hermitian(call.engine(), matrix, with_vectors));
  });
}
