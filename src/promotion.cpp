#include "promotion.h"

#include <Rversion.h>

#include <utility>

#include "operand.h"

namespace gpuvec {
namespace {

bool forces_double(SEXP x, Type type) {
  return narrowed(type) != type && (Rf_xlength(x) != 1 || is_gpu_value(x));
}

}  // namespace

Type common_type(SEXP x, SEXP y) {
  const Type left = type_of_operand(x);
  const Type right = type_of_operand(y);
  if (left == right) return left;
  const Type wide = is_complex_type(left) || is_complex_type(right) ? Type::c128 : Type::f64;
  const bool single =
      (is_single(left) || is_single(right)) && !forces_double(x, left) && !forces_double(y, right);
  return single ? narrowed(wide) : wide;
}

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
  if (R_VERSION < R_Version(4, 4, 0) && node->type() == Type::i32) {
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
