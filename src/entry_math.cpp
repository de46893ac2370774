// Entry points for unary operators and element-wise functions. NULL leaves the call to the host.
#include <utility>
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/elementwise.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shape.h"
#include "core/algorithms/cumulative.h"
#include "core/graph/planner.h"

using namespace gpuvec;

// [[Rcpp::export(rng = false)]]
SEXP cpp_unary(const char* name, SEXP x, SEXP r_call) {
  if (!is_operand(x)) return R_NilValue;
  return Call::run(
      r_call, [&](Call& call) { return unary(call, name, x); }, name);
}

// round(), signif() and log(), which recycle without a warning.
// [[Rcpp::export(rng = false)]]
SEXP cpp_with_parameter(const char* name, SEXP x, SEXP parameter, SEXP r_call) {
  if (!is_operand(x) || !is_operand(parameter) || Rf_xlength(parameter) == 0) return R_NilValue;
  const auto body = [&](Call& call) {
    const std::optional<Operation> operation = find_operation(name, 2, common_type(x, parameter));
    if (!operation) return R_NilValue;
    const i64 length = recycled_length(Rf_xlength(x), Rf_xlength(parameter));
    NodePtr values = node_of(call, x, "x");
    NodePtr node =
        apply(call, *operation, std::move(values), node_of(call, parameter, "..1"), length);
    return result_like(call, std::move(node), name, length == Rf_xlength(x) ? x : parameter);
  };
  return Call::run(r_call, body, name);
}

// [[Rcpp::export(rng = false)]]
double cpp_recycled_length(SEXP operands) {
  i64 length = 1;
  for (R_xlen_t k = 0; k < Rf_xlength(operands); ++k) {
    length = recycled_length(length, Rf_xlength(VECTOR_ELT(operands, k)));
  }
  return static_cast<double>(length);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_compute(const char* name, SEXP operands, double length, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    std::vector<SEXP> given(Rf_xlength(operands));
    for (std::size_t k = 0; k < given.size(); ++k) {
      given[k] = VECTOR_ELT(operands, static_cast<R_xlen_t>(k));
      require_operand(call, given[k], "...");
    }
    return compute_named(call, name, given, static_cast<i64>(length));
  });
}

// cumsum(), cumprod(), cummax() and cummin(), which keep only names.
// [[Rcpp::export(rng = false)]]
SEXP cpp_cumulate(const char* name, SEXP x, SEXP r_call) {
  if (!is_operand(x)) return R_NilValue;
  const auto body = [&](Call& call) {
    const Type own = type_of_operand(x);
    const Type type = own == Type::i32 && !find_scan(name, own) ? Type::f64 : widened(own);
    const std::optional<Scan> scan = find_scan(name, type);
    if (!scan) return R_NilValue;
    RunningTotals totals =
        running_totals(call.engine(), to_precision(node_of(call, x, "x"), type), *scan);
    if (totals.overflowed) call.warn("integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'");
    if (is_single(own)) totals.node = stored_copy(call.engine(), to_precision(totals.node, own));
    Shape shape;
    shape.names = Rf_getAttrib(x, R_NamesSymbol);
    return make_array(call, std::move(totals.node), r_type_for(type), shape);
  };
  return Call::run(r_call, body, name);
}
