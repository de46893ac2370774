#include "core/algorithms/cumulative.h"

#include <utility>

#include "core/graph/passes.h"
#include "core/graph/planner.h"

namespace gpuvec {
namespace {

RunningTotals scan_once(Engine& engine, const NodePtr& values, Scan kind) {
  Buffer buffer = engine.memory.allocate(values->bytes());
  const bool overflowed = scan(engine, plan_whole(engine, values), kind, buffer.get());
  return {Node::stored(values->type(), values->length(), std::move(buffer)), overflowed};
}

// The scaled sums have lost their smallest terms, so they stand in only for those that overflowed.
NodePtr mend(const NodePtr& plain, const NodePtr& scaled) {
  if (!is_complex_type(plain->type())) {
    return compute(Op::select, compute(Op::is_finite, plain), plain, scaled);
  }
  const auto part = [&](Op op) { return mend(compute(op, plain), compute(op, scaled)); };
  return compute(Op::make_complex, part(Op::real_part), part(Op::imaginary_part));
}

NodePtr scale(const NodePtr& node, f64 factor) {
  return Node::apply(Op::scale, node->type(), {node, alongside(node, factor)});
}

}  // namespace

std::optional<Scan> find_scan(std::string_view r_name, Type type) {
#define GPUVEC_ROW(name, known_as) \
  if (r_name == (known_as) && type == type_of<ops::name::Element>) return Scan::name;
  GPUVEC_SCANNERS(GPUVEC_ROW)
#undef GPUVEC_ROW
  return std::nullopt;
}

RunningTotals running_totals(Engine& engine, const NodePtr& values, Scan scan) {
  RunningTotals plain = scan_once(engine, values, scan);
  if (!plain.overflowed || values->type() == Type::i32) return plain;
  const NodePtr scaled = scan_once(engine, scale(values, 0x1p-64), scan).node;
  return {stored_copy(engine, mend(plain.node, scale(scaled, 0x1p64))), false};
}

}  // namespace gpuvec
