// Entry points for binary operators. NULL leaves the call to the host.
#include <string>

#include "bridge/object/handle.h"
#include "bridge/object/operand.h"
#include "bridge/rules/elementwise.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shape.h"
#include "core/runtime/error.h"
#include "core/runtime/transfer.h"

using namespace gpuvec;

namespace {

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
