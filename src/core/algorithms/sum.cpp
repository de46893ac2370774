#include "core/algorithms/sum.h"

#include <cmath>

#include "core/graph/passes.h"
#include "core/graph/planner.h"

namespace gpuvec {
namespace {

f64 finish(long double total, i64 count, SumOptions options) {
  return static_cast<f64>(options.divide_by_count ? total / static_cast<long double>(count)
                                                  : total);
}

f64 integer_sum(Engine& engine, const NodePtr& node, SumOptions options) {
  const auto sum = reduce<ops::IntegerSum>(engine, plan_whole(engine, node));
  if (sum.missing > 0 && !options.remove_missing) return ops::na<f64>();
  const long double total =
      std::ldexp(static_cast<long double>(sum.carry), 32) + static_cast<long double>(sum.total);
  return finish(total, node->length() - sum.missing, options);
}

ops::ComplexSum sum_parts(Engine& engine, const Program& program) {
  if (program.result == Type::c128) return reduce<ops::ComplexSum>(engine, program);
  return {reduce<ops::RealSum>(engine, program), {}};
}

bool may_have_overflowed(const ops::RealSum& part, SumOptions options) {
  return (part.missing.count == 0 || options.remove_missing) &&
         !std::isfinite(part.sum.high + part.sum.low);
}

// The elements were multiplied by 2^-shift.
f64 finish_part(const ops::RealSum& part, int shift, i64 length, SumOptions options) {
  if (part.missing.count > 0 && !options.remove_missing) return part.missing.value();
  long double total = part.sum.high;
  if (std::isfinite(part.sum.high)) total += part.sum.low;
  return finish(std::ldexp(total, shift), length - part.missing.count, options);
}

}  // namespace

c128 sum(Engine& engine, const NodePtr& node, SumOptions options) {
  if (node->type() == Type::i32) return {integer_sum(engine, node, options), 0};

  const Type type = widened(node->type());
  const i64 length = node->length();
  NodePtr terms = to_precision(node, type);
  if (type == Type::c128 && options.remove_missing) {
    terms = Node::apply(Op::spread_missing, type, {terms});
  }
  const ops::ComplexSum plain = sum_parts(engine, plan_whole(engine, terms));
  const bool redo_re = may_have_overflowed(plain.re, options);
  const bool redo_im = may_have_overflowed(plain.im, options);

  // Scaled by less than 1 / length, no partial sum of finite terms can overflow.
  ops::ComplexSum scaled = {};
  int shift = 0;
  if (redo_re || redo_im) {
    shift = std::ilogb(static_cast<f64>(length)) + 2;
    const NodePtr factor = Node::constant(std::ldexp(1.0, -shift), length);
    scaled = sum_parts(engine, plan_part(engine, Node::apply(Op::scale, type, {terms, factor})));
  }
  return {finish_part(redo_re ? scaled.re : plain.re, redo_re ? shift : 0, length, options),
          finish_part(redo_im ? scaled.im : plain.im, redo_im ? shift : 0, length, options)};
}

}  // namespace gpuvec
