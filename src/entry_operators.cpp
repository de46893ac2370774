// Entry points for binary operators. NULL leaves the call to the host.
#include <optional>
#include <string>

#include "bridge/object/handle.h"
#include "bridge/object/operand.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shape.h"
#include "core/runtime/error.h"
#include "core/runtime/transfer.h"

using namespace gpuvec;

namespace {

void set_attributes(SEXP result, const Shape& shape, SEXP x, SEXP y, OperatorKind kind) {
  for (SEXP operand : {y, x}) {
    if (kind == OperatorKind::arithmetic && Rf_xlength(operand) == shape.length) {
      copy_other_attributes(result, operand);
    }
  }
  set_shape(result, shape);
}

SEXP binary(Call& call, const char* name, SEXP x, const char* x_name, SEXP y, const char* y_name) {
  const std::optional<Operation> operation = find_operation(name, 2, common_type(x, y));
  if (!operation) return R_NilValue;
  const OperatorKind kind =
      info_of(operation->op).gives_logical() ? OperatorKind::logical : OperatorKind::arithmetic;
  const Shape shape = combine_shapes(call, x, y, kind);
  NodePtr left = node_of(call, x, x_name);
  NodePtr right = x == y ? left : node_of(call, y, y_name);
  NodePtr node = apply(call, *operation, std::move(left), std::move(right), shape.length);
  const SEXPTYPE r_type = kind == OperatorKind::logical ? LGLSXP : r_type_for(node->type());
  const Shield result(make_result(call, std::move(node), r_type));
  set_attributes(result, shape, x, y, kind);
  mark_as_gpu_array(result);
  return result;
}

// Nothing here outlives the call, so the device's memory returns at once, with no collection.
SEXP add_on_host(Call& call, SEXP a, SEXP b) {
  const Type type = common_type(a, b);
  const Shape shape = combine_shapes(call, a, b, OperatorKind::arithmetic);
  NodePtr left = borrow_node(call, a, "a");
  NodePtr right = borrow_node(call, b, "b");
  const NodePtr sum = apply(call, {type == Type::i32 ? Op::add_integer : Op::add, type},
                            std::move(left), std::move(right), shape.length);
  const Shield result(allocate_vector(r_type_for(type), shape.length));
  download(call.engine(), sum, {0, shape.length}, elements_of(result));
  set_attributes(result, shape, a, b, OperatorKind::arithmetic);
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_binary(const char* name, SEXP e1, SEXP e2) {
  if (!is_operand(e1) || !is_operand(e2)) return R_NilValue;
  return Call::run(
      Call::of_caller, [&](Call& call) { return binary(call, name, e1, "e1", e2, "e2"); }, name);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_vecadd(SEXP a, SEXP b, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, a, "a");
    require_operand(call, b, "b");
    const i64 a_length = Rf_xlength(a);
    const i64 b_length = Rf_xlength(b);
    if (a_length != b_length) {
      throw Error(Fault::non_conformable,
                  "`a` and `b` must have the same length, not " + std::to_string(a_length) +
                      " and " + std::to_string(b_length) + ".",
                  {{"a_length", a_length}, {"b_length", b_length}});
    }
    return is_gpu_value(a) || is_gpu_value(b) ? binary(call, "+", a, "a", b, "b")
                                              : add_on_host(call, a, b);
  });
}
