// Entry points that sort and compare the elements of an array. R has checked the arguments.
#include "core/algorithms/ordering.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "bridge/object/operand.h"
#include "core/algorithms/clustering.h"
#include "core/algorithms/order_statistics.h"
#include "core/algorithms/search.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"

using namespace gpuvec;

namespace {

NodePtr operand_node(Call& call, SEXP x) {
  require_operand(call, x, "x");
  return node_of(call, x, "x");
}

// Negating keeps ties in their order, which reversing would not.
NodePtr negated_if(bool condition, const NodePtr& node) {
  return condition ? compute(Op::negate, node) : node;
}

SEXP as_subscripts(Call& call, const NodePtr& positions) {
  const NodePtr numbers = to_precision(positions, Type::f64);
  return make_array(call, compute(Op::add, numbers, alongside(numbers, 1.0)), REALSXP);
}

NodePtr positions_in(const NodePtr& subscripts) {
  return compute(Op::to_position, to_precision(subscripts, Type::f64));
}

}  // namespace

// Real or whole numbers, without the missing ones.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sort(SEXP x, bool decreasing, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr sorted =
        sort_present(call.engine(), negated_if(decreasing, operand_node(call, x)));
    return make_array(call, negated_if(decreasing, sorted), TYPEOF(x));
  });
}

// The one-based positions that sort `x`, which has no missing values, as doubles.
// [[Rcpp::export(rng = false)]]
SEXP cpp_order(SEXP x, bool decreasing, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    std::vector<SortKey> keys;
    add_sort_keys(keys, negated_if(decreasing, operand_node(call, x)));
    return as_subscripts(call, sorting_positions(call.engine(), keys));
  });
}

// The same for several real or whole `keys` of one length. A key with a positive bound holds only
// whole numbers from 1 to that, and sorts in fewer passes.
// [[Rcpp::export(rng = false)]]
SEXP cpp_order_by(SEXP keys, const std::vector<double>& bounds, bool missing_last, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    std::vector<SortKey> sort_keys;
    for (R_xlen_t k = 0; k < Rf_xlength(keys); ++k) {
      const NodePtr values = operand_node(call, VECTOR_ELT(keys, k));
      const double bound = bounds.at(k);
      sort_keys.push_back(bound > 0 ? SortKey{positions_in(values), std::ilogb(bound) + 1}
                                    : rank_key(values, missing_last));
    }
    return as_subscripts(call, sorting_positions(call.engine(), sort_keys));
  });
}

// x[subscripts], with NA for a subscript outside `x`. Unlike `[`, it makes no pass over them.
// [[Rcpp::export(rng = false)]]
SEXP cpp_take(SEXP x, SEXP subscripts, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr source = operand_node(call, x);
    NodePtr taken = gather_or_missing(source, positions_in(operand_node(call, subscripts)));
    keep_apart_if_small(call.engine(), taken, *source);
    return make_array(call, std::move(taken), TYPEOF(x));
  });
}

// The `y` for which y[order] is `x`. The order is a permutation.
// [[Rcpp::export(rng = false)]]
SEXP cpp_unsort(SEXP x, SEXP order, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    Engine& engine = call.engine();
    const NodePtr values = operand_node(call, x);
    const i64 length = values->length();
    if (length == 0) return make_array(call, values, TYPEOF(x));
    const NodePtr positions = within(positions_in(operand_node(call, order)), length);
    NodePtr result = Node::stored(values->type(), length, engine.memory.allocate(values->bytes()));
    write_at(engine, result->data(), positions, values);
    return make_array(call, std::move(result), TYPEOF(x));
  });
}

// For each of `x`, how many elements of the rising `table` do not exceed it, as doubles.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_reached(SEXP x, SEXP table, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr steps = to_precision(operand_node(call, table), Type::f64);
    // A search ends at the last element, whatever that is.
    const NodePtr padded = stored_copy(call.engine(), resize(steps, steps->length() + 1));
    const NodePtr counts = Node::search(padded, to_precision(operand_node(call, x), Type::f64));
    return make_array(call, to_precision(counts, Type::f64), REALSXP);
  });
}

// Whether each row of `x`, taken as a matrix of at least one column, equals an earlier row.
// [[Rcpp::export(rng = false)]]
SEXP cpp_duplicated(SEXP x, double columns, bool from_last, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr node = operand_node(call, x);
    const i64 rows = node->length() / static_cast<i64>(columns);
    std::vector<SortKey> keys;
    for (i64 column = 0; column < static_cast<i64>(columns); ++column) {
      const NodePtr values = slice(node, column * rows, rows);
      add_sort_keys(keys, from_last ? reverse(values) : values);
    }
    const NodePtr found = find_duplicates(call.engine(), keys);
    return make_array(call, from_last ? reverse(found) : found, LGLSXP, shape_in(shape));
  });
}

// The ranks count from one, and do not reach the missing values.
// [[Rcpp::export(rng = false)]]
SEXP cpp_order_statistics(SEXP x, const std::vector<double>& ranks, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    std::set<i64> distinct;
    for (const double rank : ranks) distinct.insert(static_cast<i64>(rank) - 1);
    const std::vector<i64> rising(distinct.begin(), distinct.end());
    const std::vector<f64> found = order_statistics(call.engine(), operand_node(call, x), rising);
    std::vector<f64> values(ranks.size());
    std::transform(ranks.begin(), ranks.end(), values.begin(), [&](double rank) {
      return found[std::lower_bound(rising.begin(), rising.end(), rank - 1) - rising.begin()];
    });
    return Rcpp::wrap(values);
  });
}

// How often each of 1 to `bins` occurs among the integers `x`, as doubles.
// [[Rcpp::export(rng = false)]]
SEXP cpp_tally(SEXP x, int bins, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr codes = operand_node(call, x);
    if (codes->type() != Type::i32 || bins < 1)
      call.reject("x", x, "integers, with at least one bin");
    return make_array(call, to_precision(tally(call.engine(), codes, bins), Type::f64), REALSXP);
  });
}

// See core/algorithms/clustering.h. `linkage` counts from zero.
// [[Rcpp::export(rng = false)]]
SEXP cpp_cluster(SEXP gaps, SEXP members, int linkage, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const auto doubles = [&](SEXP x) { return to_precision(operand_node(call, x), Type::f64); };
    return make_array(
        call,
        cluster(call.engine(), doubles(gaps), doubles(members), static_cast<ops::Linkage>(linkage)),
        REALSXP);
  });
}
