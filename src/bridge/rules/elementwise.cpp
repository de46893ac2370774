#include "bridge/rules/elementwise.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"

namespace gpuvec {
namespace {

// The others keep only names and dimensions.
bool keeps_attributes(std::string_view name, SEXP x, bool is_logical) {
  if (name == "!") return TYPEOF(x) == LGLSXP;
  if (name == "+" || name == "-") return TYPEOF(x) != LGLSXP;
  return !is_logical;
}

// R 4.6 takes these from a series near zero, by which -0 gives 0.
bool loses_sign_of_zero(std::string_view name) {
  static const auto names = Rcpp::as<std::vector<std::string>>(call_r("unsigned_at_zero"));
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

SEXP result_like(Call& call, NodePtr node, std::string_view name, SEXP model, bool is_logical) {
  const SEXPTYPE r_type = is_logical ? LGLSXP : r_type_for(node->type());
  const Shield result(make_result(call, std::move(node), r_type));
  if (keeps_attributes(name, model, is_logical)) {
    copy_attributes(result, model);
  } else {
    set_shape(result, shape_of(model));
  }
  mark_as_gpu_array(result);
  return result;
}

SEXP unary(Call& call, const char* name, SEXP x) {
  if (std::string_view(name) == "+") return result_like(call, node_of(call, x, "x"), name, x);
  const std::optional<Operation> operation = find_operation(name, 1, type_of_operand(x));
  if (!operation) return R_NilValue;
  NodePtr values = node_of(call, x, "x");
  if (widened(values->type()) == Type::f64 && loses_sign_of_zero(name)) {
    values = compute(Op::add, values,
                     to_precision(Node::constant(0.0, values->length()), values->type()));
  }
  return result_like(call, apply(call, *operation, std::move(values)), name, x,
                     info_of(operation->op).gives_logical());
}

SEXP compute_named(Call& call, const char* name, const std::vector<SEXP>& given, i64 length) {
  const Type common = common_type(given);
  const auto arity = static_cast<int>(given.size());
  const Type type = find_op(name, arity, common) ? common : Type::f64;
  const std::optional<Op> op = find_op(name, arity, type);
  const std::optional<Signature> signature = op ? signature_of(*op, type) : std::nullopt;
  if (!op || !signature) return R_NilValue;
  Node::Inputs inputs;
  for (int k = 0; k < arity; ++k) {
    inputs[k] = recycle(promote(node_of(call, given[k], "..."), signature->operands[k]), length);
  }
  NodePtr node = Node::apply(*op, type, std::move(inputs), call.origin());
  if (is_single(common)) node = to_precision(node, narrowed(node->type()));
  const SEXPTYPE r_type =
      node->type() == Type::i32 ? TYPEOF(given.back()) : r_type_for(node->type());
  return make_array(call, std::move(node), r_type);
}

SEXP with_attributes_like(SEXP result, SEXP model) {
  const Shield held(result);
  copy_attributes(result, model);
  mark_as_gpu_array(result);
  return result;
}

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

}  // namespace gpuvec
