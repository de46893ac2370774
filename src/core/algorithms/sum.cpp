#include "core/algorithms/sum.h"

#include <algorithm>
#include <cmath>
#include <optional>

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

// Appends the sums of the first of the `nodes` that one pass can take.
void sum_next(Engine& engine, const std::vector<NodePtr>& nodes, std::vector<f64>& totals) {
  const std::size_t first = totals.size();
  std::vector<NodePtr> group;
  for (std::size_t k = first; k < nodes.size() && group.size() < ops::Terms::most; ++k) {
    if (nodes[k]->length() != nodes[first]->length()) break;
    group.push_back(nodes[k]);
  }
  ops::Sums found = {};
  for (; group.size() > 1; group.resize((group.size() + 1) / 2)) {
    if (const auto program = plan_terms(engine, group, first + group.size() < nodes.size())) {
      found = reduce<ops::Sums>(engine, *program);
      break;
    }
  }
  for (std::size_t k = 0; k < group.size(); ++k) {
    // sum() has the rules for missing values and for overflow.
    const bool is_found = group.size() > 1 && std::isfinite(found.of[k].high + found.of[k].low);
    totals.push_back(is_found ? finish_part({found.of[k], {}}, 0, 1, {false, false})
                              : sum(engine, group[k], {false, false}).re);
  }
}

}  // namespace

std::vector<f64> sums(Engine& engine, const std::vector<NodePtr>& nodes) {
  std::vector<NodePtr> doubles(nodes.size());
  std::transform(nodes.begin(), nodes.end(), doubles.begin(),
                 [](const NodePtr& node) { return to_precision(node, Type::f64); });
  std::vector<f64> totals;
  while (totals.size() < nodes.size()) sum_next(engine, doubles, totals);
  return totals;
}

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
