#include "core/graph/affine.h"

#include <cmath>

namespace gpuvec {
namespace {

// Node::extent counts every path, so this bounds the recursion's work too.
constexpr double most_nodes = 32;

std::optional<Affine> of_constant(const Node& node) {
  if (node.type() == Type::i64) return Affine{static_cast<f64>(read_as<i64>(node.constant())), 0};
  if (node.type() == Type::i32) return Affine{ops::to_f64(read_as<i32>(node.constant())), 0};
  return Affine{read_as<f64>(node.constant()), 0};
}

std::optional<Affine> of_operation(const Node& node) {
  std::array<Affine, max_operands> operands = {};
  for (std::size_t k = 0; k < operands.size() && node.inputs()[k]; ++k) {
    const std::optional<Affine> operand = as_affine(*node.inputs()[k]);
    if (!operand) return std::nullopt;
    operands[k] = *operand;
  }
  const Affine x = operands[0];
  const Affine y = operands[1];
  switch (node.op()) {
    case Op::to_f64:
    case Op::to_integer:
      return x;
    case Op::negate:
      return Affine{-x.first, -x.step};
    case Op::add:
    case Op::add_integer:
      return Affine{x.first + y.first, x.step + y.step};
    case Op::subtract:
    case Op::subtract_integer:
      return Affine{x.first - y.first, x.step - y.step};
    case Op::multiply:
    case Op::multiply_integer:
      if (x.step != 0 && y.step != 0) return std::nullopt;
      return Affine{x.first * y.first, x.first * y.step + x.step * y.first};
    case Op::stride: {
      // It gives `nowhere` for a negative operand.
      const Affine start = operands[2];
      if (x.first < 0 || x.step < 0 || y.step != 0 || start.first < 0 || start.step != 0) break;
      return Affine{start.first + x.first * y.first, x.step * y.first};
    }
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Affine> as_affine(const Node& node) {
  const Type type = node.type();
  if (node.extent.nodes > most_nodes || is_single(type) || is_complex_type(type)) {
    return std::nullopt;
  }
  std::optional<Affine> found;
  if (node.kind() == Node::Kind::position) found = Affine{0, 1};
  if (node.kind() == Node::Kind::constant) found = of_constant(node);
  if (node.kind() == Node::Kind::apply) found = of_operation(node);
  // Within these bounds every step above was exact, and none overflowed.
  const f64 most = type == Type::i32 ? 2147483647 : 0x1p52;
  const auto fits = [most](f64 x) { return std::fabs(x) <= most && x == std::trunc(x); };
  const bool is_exact =
      found && fits(found->first) && fits(found->step) && fits(found->at(node.length() - 1));
  return is_exact ? found : std::nullopt;
}

}  // namespace gpuvec
