// Entry points for reductions. Those of a whole array return plain values.
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/total.h"
#include "core/algorithms/margins.h"
#include "core/algorithms/search.h"
#include "core/algorithms/sum.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"

using namespace gpuvec;

namespace {

NodePtr real_node_of(Call& call, SEXP x) {
  require_operand(call, x, "x");
  return to_precision(node_of(call, x, "x"), Type::f64);
}

SEXP complex_product(Call& call, SEXP x, bool na_rm) {
  NodePtr node = to_precision(node_of(call, x, "x"), Type::c128);
  if (na_rm)
    node = compute(Op::select, compute(Op::is_na, node), alongside(node, c128{1, 0}), node);
  const c128 product =
      reduce<ops::ScaledComplexProduct>(call.engine(), plan_whole(call.engine(), node)).value();
  return safely([&] { return Rf_ScalarComplex(bit_cast<Rcomplex>(product)); });
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_sum(SEXP x, bool na_rm, bool is_mean, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) { return total_of(call, x, {na_rm, is_mean}); });
}

// The lowest and the highest, as doubles: twice NA or NaN if one counts, and nothing if no element
// does.
// [[Rcpp::export(rng = false)]]
SEXP cpp_extremes(SEXP x, bool na_rm, bool finite_only, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    NodePtr node = real_node_of(call, x);
    if (finite_only) {
      node = Node::apply(Op::select, Type::f64,
                         {Node::apply(Op::is_finite, Type::f64, {node}), node,
                          Node::constant(ops::na<f64>(), node->length())});
    }
    const auto found = reduce<ops::Extremes>(call.engine(), plan_whole(call.engine(), node));
    std::vector<f64> ends;
    if (found.missing.count > 0 && !na_rm && !finite_only) {
      ends.assign(2, found.missing.value());
    } else if (found.found_any()) {
      ends = {found.lowest(), found.highest()};
    }
    return Rcpp::wrap(ends);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_product(SEXP x, bool na_rm, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    if (TYPEOF(x) == CPLXSXP) return complex_product(call, x, na_rm);
    const NodePtr node = real_node_of(call, x);
    const auto found = reduce<ops::Product>(call.engine(), plan_whole(call.engine(), node));
    const bool is_missing = found.missing.count > 0 && !na_rm;
    return Rcpp::wrap(is_missing ? found.missing.value() : found.product.value());
  });
}

// The sums or the maxima of real `x`, an array with these three `extents`, along the second.
// `kind` is "max", "sum" or "rounded sum".
// [[Rcpp::export(rng = false)]]
SEXP cpp_reduce_axis(SEXP x, const std::vector<double>& extents, const std::string& kind,
                     SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const Cube cube = {static_cast<i64>(extents.at(0)), static_cast<i64>(extents.at(1)),
                       static_cast<i64>(extents.at(2))};
    const Margin margin = kind == "max"   ? Margin::MarginMaximum
                          : kind == "sum" ? Margin::MarginSum
                                          : Margin::MarginRoundedSum;
    return make_array(call, reduce_axis(call.engine(), real_node_of(call, x), cube, margin),
                      REALSXP);
  });
}

// The number of missing values, and the lowest and the highest of the others.
// [[Rcpp::export(rng = false)]]
SEXP cpp_describe(SEXP x, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr node = real_node_of(call, x);
    const auto found = reduce<ops::Extremes>(call.engine(), plan_whole(call.engine(), node));
    return Rcpp::wrap(
        std::vector{static_cast<f64>(found.missing.count), found.lowest(), found.highest()});
  });
}

// Which of TRUE, FALSE and NA occur in `x`, as a logical vector of those.
// [[Rcpp::export(rng = false)]]
SEXP cpp_truth_values(SEXP x, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, x, "x");
    const NodePtr node = as_logical(node_of(call, x, "x"));
    const TruthCounts counts = count_truths(call.engine(), node);
    std::vector<int> found;
    if (counts.trues > 0) found.push_back(TRUE);
    if (counts.trues + counts.missing < node->length()) found.push_back(FALSE);
    if (counts.missing > 0) found.push_back(NA_LOGICAL);
    return Rcpp::LogicalVector(found.begin(), found.end());
  });
}
