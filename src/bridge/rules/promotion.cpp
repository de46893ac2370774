#include "bridge/rules/promotion.h"

#include <array>
#include <utility>

#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

bool forces_double(SEXP x, Type type) {
  return narrowed(type) != type && (Rf_xlength(x) != 1 || is_gpu_value(x));
}

template <class Operands>
Type common_type_of(const Operands& operands) {
  Type wide = Type::i32;
  bool single = false;
  bool must_be_double = false;
  for (SEXP x : operands) {
    const Type type = type_of_operand(x);
    if (type != Type::i32 && wide != Type::c128) wide = widened(type);
    single |= is_single(type);
    must_be_double |= forces_double(x, type);
  }
  return single && !must_be_double ? narrowed(wide) : wide;
}

}  // namespace

Type common_type(SEXP x, SEXP y) { return common_type_of(std::array{x, y}); }
Type common_type(const std::vector<SEXP>& operands) { return common_type_of(operands); }

NodePtr promote(NodePtr node, Type type) {
  if (!is_complex_type(type) || is_complex_type(node->type())) {
    return to_precision(std::move(node), type);
  }
  const Type part = is_single(type) ? Type::f32 : Type::f64;
  const auto constant = [&](f64 value) {
    return to_precision(Node::constant(value, node->length()), part);
  };
  NodePtr imaginary = constant(0);
  // Before R 4.4, both parts of a missing integer are missing.
  if (node->type() == Type::i32 && running_r_version() < R_Version(4, 4, 0)) {
    imaginary = Node::apply(
        Op::select, part,
        {Node::apply(Op::is_na, Type::i32, {node}), constant(ops::na<f64>()), imaginary});
  }
  return Node::apply(Op::make_complex, part, {to_precision(node, part), imaginary});
}

NodePtr as_logical(NodePtr node) {
  const Type type = node->type();
  return Node::apply(Op::to_logical, type, {std::move(node)});
}

}  // namespace gpuvec
