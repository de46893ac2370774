#include "bridge/rules/operation.h"

#include <utility>

#include "bridge/rules/promotion.h"

namespace gpuvec {
namespace {

// Only logic turns other numbers into whole ones.
NodePtr convert(NodePtr node, Type type) {
  if (node->type() == type) return node;
  return type == Type::i32 ? as_logical(std::move(node)) : promote(std::move(node), type);
}

bool is_square(Operation operation, const Node& exponent) {
  if (operation.op != Op::power || exponent.kind() != Node::Kind::constant) return false;
  if (operation.type == Type::f64) return read_as<f64>(exponent.constant()) == 2;
  return operation.type == Type::f32 && read_as<f32>(exponent.constant()) == 2;
}

NodePtr make_node(const Call& call, Operation operation, Node::Inputs inputs) {
  Origin origin = info_of(operation.op).warning.empty() ? nullptr : call.origin();
  return Node::apply(operation.op, operation.type, std::move(inputs), std::move(origin));
}

}  // namespace

std::optional<Operation> find_operation(std::string_view name, int arity, Type type) {
  if (const std::optional<Op> op = find_op(name, arity, type)) return Operation{*op, type};
  // Whole numbers become doubles for an operation, such as `/`, that has no form for them.
  const Type other = type == Type::i32 ? Type::f64 : Type::i32;
  const std::optional<Op> op = find_op(name, arity, other);
  if (!op || (other == Type::i32 && !info_of(*op).takes_logicals())) return std::nullopt;
  return Operation{*op, other};
}

NodePtr apply(const Call& call, Operation operation, NodePtr x) {
  return make_node(call, operation, {convert(std::move(x), operation.type)});
}

NodePtr apply(const Call& call, Operation operation, NodePtr x, NodePtr y, i64 length) {
  x = recycle(convert(std::move(x), operation.type), length);
  y = recycle(convert(std::move(y), operation.type), length);
  if (is_square(operation, *y)) return Node::apply(Op::square, operation.type, {std::move(x)});
  return make_node(call, operation, {std::move(x), std::move(y)});
}

}  // namespace gpuvec
