#include "bridge/rules/total.h"

#include <climits>
#include <cmath>

#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

SEXP as_r_total(c128 total, Type type, bool is_mean) {
  if (is_complex_type(type)) return Rf_ScalarComplex(bit_cast<Rcomplex>(total));
  if (type != Type::i32 || is_mean) return Rf_ScalarReal(total.re);
  if (std::isnan(total.re)) return Rf_ScalarInteger(NA_INTEGER);
  const bool fits = std::fabs(total.re) <= INT_MAX;
  return fits ? Rf_ScalarInteger(static_cast<int>(total.re)) : Rf_ScalarReal(total.re);
}

}  // namespace

SEXP total_of(Call& call, SEXP x, SumOptions options) {
  require_operand(call, x, "x");
  const NodePtr node = node_of(call, x, "x");
  const c128 total = sum(call.engine(), node, options);
  return safely([&] { return as_r_total(total, node->type(), options.divide_by_count); });
}

}  // namespace gpuvec
