// Entry points that make arrays which take no memory until they are stored.
#include "bridge/object/operand.h"
#include "core/graph/rearrange.h"

using namespace gpuvec;

// `value`, a gpu_array of one element, `length` times.
// [[Rcpp::export(rng = false)]]
SEXP cpp_fill(SEXP value, double length, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    return make_array(call, recycle(node_of(call, value, "value"), static_cast<i64>(length)),
                      TYPEOF(value));
  });
}

// 0, 1, ..., length - 1, as doubles.
// [[Rcpp::export(rng = false)]]
SEXP cpp_positions(double length, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    return make_array(call, to_precision(Node::position(static_cast<i64>(length)), Type::f64),
                      REALSXP);
  });
}

// The integers 1, 2, ..., length.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_up(int length, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) { return make_array(call, count_up(length), INTSXP); });
}

// The doubles `x`, with `last` as the last.
// [[Rcpp::export(rng = false)]]
SEXP cpp_end_with(SEXP x, double last, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const i64 length = Rf_xlength(x);
    const NodePtr is_last = Node::apply(
        Op::equal, Type::i64, {Node::position(length), Node::constant(length - 1, length)});
    return make_array(call,
                      Node::apply(Op::select, Type::f64,
                                  {is_last, Node::constant(last, length), node_of(call, x, "x")}),
                      REALSXP);
  });
}
