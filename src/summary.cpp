// Entry points for reductions, which return plain values.
#include <cmath>

#include "core/sum.h"
#include "operand.h"

using namespace gpuvec;

namespace {

SEXP as_r_total(c128 total, Type type, bool is_mean) {
  if (is_complex_type(type)) return Rf_ScalarComplex(bit_cast<Rcomplex>(total));
  if (type != Type::i32 || is_mean) return Rf_ScalarReal(total.re);
  if (std::isnan(total.re)) return Rf_ScalarInteger(NA_INTEGER);
  const bool fits = std::fabs(total.re) <= INT_MAX;
  return fits ? Rf_ScalarInteger(static_cast<int>(total.re)) : Rf_ScalarReal(total.re);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_sum(SEXP x, bool na_rm, bool is_mean, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    const NodePtr node = node_of(call, x, "x");
    const c128 total = sum(call.engine(), node, {na_rm, is_mean});
    return safely([&] { return as_r_total(total, node->type(), is_mean); });
  });
}
