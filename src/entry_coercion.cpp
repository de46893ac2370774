// The entry point for changing an array's type, as as.double() does.
#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"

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

// A gpu_array with no shape, or else a bare handle, of the type of `prototype`. Either is in double
// precision, because a bare handle has no attribute to keep another in.
// [[Rcpp::export(rng = false)]]
SEXP cpp_coerce(SEXP x, SEXP prototype, bool with_class, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    require_operand(call, prototype, "prototype");
    const SEXPTYPE to = TYPEOF(prototype);
    const NodePtr values = coerce(call, node_of(call, x, "x"), TYPEOF(x), to);
    return with_class ? make_array(call, values, to) : make_result(call, values, to);
  });
}
