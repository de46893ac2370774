#include "bridge/gradient/partials.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "bridge/gradient/tape.h"
#include "bridge/mask/nest.h"
#include "bridge/object/operand.h"
#include "bridge/rules/given.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shape.h"
#include "ops/arithmetic.h"

namespace gpuvec {
namespace {

enum PartialsPart { operands_part, slopes_part, common_part, result_part };

// The entry of `slopes` with this name, or NULL if there is none.
SEXP slope_named(SEXP slopes, SEXP name) {
  SEXP names = Rf_getAttrib(slopes, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    if (STRING_ELT(names, k) == name) return VECTOR_ELT(slopes, k);
  }
  return R_NilValue;
}

bool mentions(SEXP code, SEXP symbol) {
  if (TYPEOF(code) != LANGSXP) return code == symbol;
  for (SEXP cell = CDR(code); cell != R_NilValue; cell = CDR(cell)) {
    if (mentions(CAR(cell), symbol)) return true;
  }
  return false;
}

// The operands and the result of one step, each made ready when some code first reads it.
struct Scope {
  SEXP environment, operands, result;
  bool is_recorded;

  SEXP evaluate_code(SEXP code) const {
    static SEXP result_symbol = Rf_install("result");
    SEXP names = Rf_getAttrib(operands, R_NamesSymbol);
    for (R_xlen_t k = 0; k < Rf_xlength(operands); ++k)
      bind_if_read(code, Rf_installChar(STRING_ELT(names, k)), VECTOR_ELT(operands, k));
    bind_if_read(code, result_symbol, result);
    return is_recorded ? Rf_eval(code, environment) : evaluate_as_nest(code, environment);
  }

  void bind_if_read(SEXP code, SEXP symbol, SEXP operand) const {
    if (!mentions(code, symbol) || R_existsVarInFrame(environment, symbol) == TRUE) return;
    SEXP x = is_recorded ? operand : value_of(operand);
    const R_xlen_t length = Rf_xlength(value_of(x));
    const R_xlen_t size = Rf_xlength(value_of(result));
    SEXP wanted = PROTECT(Rf_ScalarReal(static_cast<double>(size)));
    SEXP aligned = length == 1 || length == size ? flat(x) : call_rule("copied", {x, wanted});
    Rf_defineVar(symbol, PROTECT(aligned), environment);
    UNPROTECT(2);
  }
};

SEXP strong_product_on_device(Call& call, SEXP x, SEXP y) {
  const Type type = common_type(x, y) == Type::f32 ? Type::f32 : Type::f64;
  NodePtr left = node_of(call, x, "x");
  NodePtr right = node_of(call, y, "y");
  const i64 length = recycled_length(left->length(), right->length());
  return make_array(
      call, apply(call, {Op::strong_product, type}, std::move(left), std::move(right), length),
      REALSXP);
}

SEXP strong_product_on_host(SEXP x, SEXP y) {
  const R_xlen_t x_length = Rf_xlength(x);
  const R_xlen_t y_length = Rf_xlength(y);
  const double* left = REAL_RO(PROTECT(Rf_coerceVector(x, REALSXP)));
  const double* right = REAL_RO(PROTECT(Rf_coerceVector(y, REALSXP)));
  const R_xlen_t length = recycled_length(x_length, y_length);
  SEXP result = Rf_allocVector(REALSXP, length);
  double* products = REAL(result);
  for (R_xlen_t k = 0, i = 0, j = 0; k < length; ++k) {
    products[k] = strong_product(left[i], right[j]);
    if (++i == x_length) i = 0;
    if (++j == y_length) j = 0;
  }
  UNPROTECT(2);
  return result;
}

}  // namespace

SEXP record_partials(SEXP value, SEXP operands, SEXP slopes, SEXP common) {
  SEXP names = Rf_getAttrib(operands, R_NamesSymbol);
  R_xlen_t longest = 0;
  for (R_xlen_t k = 0; k < Rf_xlength(operands); ++k) {
    SEXP operand = VECTOR_ELT(operands, k);
    longest = std::max(longest, Rf_xlength(value_of(operand)));
    if (!is_traced(operand) || slope_named(slopes, STRING_ELT(names, k)) != R_NilValue) continue;
    std::array<char, 64> reason = {};
    std::snprintf(reason.data(), reason.size(), "it has no derivative by `%s`",
                  CHAR(STRING_ELT(names, k)));
    refuse_derivative(reason.data());
  }
  if (Rf_xlength(value) > 0 && Rf_xlength(value) != longest)
    refuse_derivative("its operands are not simply recycled");
  SEXP backward = PROTECT(list_of({operands, slopes, common, R_NilValue}));
  SEXP result = record_step(value, operands, backward);
  SET_VECTOR_ELT(backward, result_part, result);
  UNPROTECT(1);
  return result;
}

SEXP parts_by_partials(SEXP backward, SEXP g, bool is_recorded) {
  SEXP operands = VECTOR_ELT(backward, operands_part);
  SEXP names = Rf_getAttrib(operands, R_NamesSymbol);
  SEXP common = VECTOR_ELT(backward, common_part);
  const Scope scope = {PROTECT(R_NewEnv(own_namespace(), FALSE, 0)), operands,
                       VECTOR_ELT(backward, result_part), is_recorded};
  SEXP factor = PROTECT(common != R_NilValue ? scope.evaluate_code(common) : R_NilValue);
  SEXP scaled = PROTECT(common != R_NilValue ? strong_product(g, factor) : g);
  SEXP parts = PROTECT(Rf_allocVector(VECSXP, 2 * Rf_xlength(operands)));
  for (R_xlen_t k = 0, next = 0; k < Rf_xlength(operands); ++k) {
    if (!is_traced(VECTOR_ELT(operands, k))) continue;
    SEXP code = slope_named(VECTOR_ELT(backward, slopes_part), STRING_ELT(names, k));
    SEXP slope = PROTECT(scope.evaluate_code(code));
    // A factor that is one number can wait until after the total.
    const bool is_factor = Rf_xlength(value_of(slope)) == 1;
    SET_VECTOR_ELT(parts, next++, is_factor ? scaled : strong_product(scaled, slope));
    SET_VECTOR_ELT(parts, next++, is_factor ? slope : R_NilValue);
    UNPROTECT(1);
  }
  UNPROTECT(4);
  return parts;
}

double strong_product(double a, double b) { return ops::strong_product(a, b); }

SEXP strong_product(SEXP a, SEXP b) {
  if (number_in(b) == 1) return a;
  SEXP x = value_of(a);
  SEXP y = value_of(b);
  SEXP value = PROTECT(
      is_gpu_value(x) || is_gpu_value(y)
          ? Call::run(R_NilValue, [=](Call& call) { return strong_product_on_device(call, x, y); })
          : strong_product_on_host(x, y));
  SEXP result = is_traced(a) || is_traced(b) ? call_rule("traced_product", {value, a, b}) : value;
  UNPROTECT(1);
  return result;
}

}  // namespace gpuvec
