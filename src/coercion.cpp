// The entry point for as.double() and its kin.
#include "operand.h"
#include "promotion.h"

using namespace gpuvec;

namespace {

NodePtr coerce(const Call& call, NodePtr node, SEXPTYPE from, SEXPTYPE to) {
  const auto apply = [&](Op op) { node = Node::apply(op, node->type(), {node}, call.origin()); };
  if (to == LGLSXP) return from == LGLSXP ? node : as_logical(node);
  if (from == CPLXSXP && to != CPLXSXP) apply(Op::drop_imaginary);
  if (to != INTSXP) return promote(node, type_in_r(to));
  if (node->type() != Type::i32) apply(Op::to_integer);
  return node;
}

}  // namespace

// A bare handle of the type of `prototype`. It has no attribute to keep a precision in, so it is
// in double precision.
// [[Rcpp::export(rng = false)]]
SEXP cpp_coerce(SEXP x, SEXP prototype, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    require_operand(call, prototype, "prototype");
    const SEXPTYPE to = TYPEOF(prototype);
    return make_result(call, coerce(call, node_of(call, x, "x"), TYPEOF(x), to), to);
  });
}
