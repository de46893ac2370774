// The entry point that picks elements out of an array.
#include "core/planner.h"
#include "operand.h"
#include "shape.h"

using namespace gpuvec;

namespace {

NodePtr missing_values(Type type, i64 length) {
  NodePtr node;
  with_type(type, [&](auto tag) {
    node = Node::constant(ops::na<typename decltype(tag)::type>(), length);
  });
  return node;
}

NodePtr pick(const NodePtr& source, const NodePtr& subscripts) {
  NodePtr missing = missing_values(source->type(), subscripts->length());
  if (source->length() == 0) return missing;
  const NodePtr positions = Node::apply(Op::to_position, subscripts->type(), {subscripts});
  return Node::apply(Op::select, source->type(),
                     {Node::apply(Op::is_na, subscripts->type(), {subscripts}), missing,
                      Node::gather(source, positions)});
}

}  // namespace

// The elements of `x` at `subscripts`, in the shape of `subscripts`. Each must be NA or from 1
// to length(x), as those that R's own `[` takes from seq_along(x) are.
// [[Rcpp::export(rng = false)]]
SEXP cpp_gather(SEXP x, SEXP subscripts, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, x, "x");
    const NodePtr source = node_of(call, x, "x");
    const NodePtr picked = pick(source, node_of(call, subscripts, "i"));
    // Left lazy, a few elements would keep all of their source alive.
    store(call.engine(), picked);
    const Shield result(make_result(call, picked, TYPEOF(x)));
    set_shape(result, shape_of(subscripts));
    mark_as_gpu_array(result);
    return result;
  });
}
