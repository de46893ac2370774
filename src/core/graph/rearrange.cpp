#include "core/graph/rearrange.h"

#include <algorithm>
#include <utility>

#include "core/graph/affine.h"
#include "core/graph/planner.h"

namespace gpuvec {
namespace {

// A lazy join computes an element of every piece for each one that it gives.
constexpr std::size_t max_lazy_pieces = 4;

NodePtr with_number(Op op, const NodePtr& positions, i64 number) {
  return compute(op, positions, alongside(positions, number));
}

NodePtr stride(const NodePtr& steps, i64 step, const NodePtr& start) {
  return compute(Op::stride, steps, alongside(steps, step), start);
}

// For each of `length` positions, its coordinate on an axis of `extent`, whose step is `step`.
NodePtr coordinates(const NodePtr& positions, i64 step, i64 extent) {
  const NodePtr steps = step == 1 ? positions : with_number(Op::quotient, positions, step);
  const bool wraps = (positions->length() - 1) / step >= extent;
  return wraps ? with_number(Op::wrap, steps, extent) : steps;
}

NodePtr join_lazily(const std::vector<NodePtr>& pieces, i64 length, i64 runs) {
  const NodePtr positions = Node::position(length);
  const NodePtr run = with_number(Op::quotient, positions, length / runs);
  const NodePtr place = coordinates(positions, 1, length / runs);
  NodePtr joined;
  i64 offset = 0;
  for (const NodePtr& piece : pieces) {
    const i64 width = piece->length() / runs;
    const NodePtr own = offset == 0 ? place : with_number(Op::subtract, place, offset);
    const NodePtr safe = with_number(Op::clamp, own, width);
    const NodePtr values = Node::gather(piece, runs == 1 ? safe : stride(run, width, safe));
    joined = joined ? compute(Op::select, with_number(Op::is_within, own, width), values, joined)
                    : values;
    offset += width;
  }
  return joined;
}

NodePtr join_now(Engine& engine, const std::vector<NodePtr>& pieces, i64 length, i64 runs) {
  const Type type = pieces.front()->type();
  Buffer buffer = engine.memory.allocate(bytes_of(type, length));
  i64 offset = 0;
  for (const NodePtr& piece : pieces) {
    const i64 width = piece->length() / runs;
    const NodePtr positions =
        grid({{progression(offset, 1, width), 1}, {progression(0, 1, runs), length / runs}});
    write_at(engine, buffer.get(), positions, piece);
    engine.check_interrupt();
    offset += width;
  }
  return Node::stored(type, length, std::move(buffer));
}

}  // namespace

NodePtr progression(i64 start, i64 step, i64 count) {
  if (count <= 1) return Node::constant(start, count);
  NodePtr steps = Node::position(count);
  return start == 0 && step == 1 ? steps : stride(steps, step, alongside(steps, start));
}

NodePtr count_up(i64 length) {
  const NodePtr from_zero = to_precision(Node::position(length), Type::f64);
  return compute(Op::to_integer, compute(Op::add, from_zero, alongside(from_zero, 1.0)));
}

NodePtr grid(const std::vector<Axis>& axes) {
  const auto is_empty = [](const Axis& axis) { return axis.positions->length() == 0; };
  if (std::any_of(axes.begin(), axes.end(), is_empty)) return Node::empty(Type::i64);
  // Evenly spaced positions need no gather: they only move the start and stretch the step.
  std::vector<std::optional<Affine>> evens;
  i64 length = 1;
  i64 start = 0;
  for (const Axis& axis : axes) {
    std::optional<Affine>& even = evens.emplace_back(as_affine(*axis.positions));
    if (even && std::min(even->first, even->at(axis.positions->length() - 1)) < 0) even.reset();
    if (even) start += static_cast<i64>(even->first) * axis.step;
    length *= axis.positions->length();
  }
  const NodePtr positions = Node::position(length);
  NodePtr result = Node::constant(start, length);
  i64 step = 1;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const Axis& axis = axes[k];
    const std::optional<Affine>& even = evens[k];
    const i64 extent = axis.positions->length();
    if (!even) {
      const NodePtr along = Node::gather(axis.positions, coordinates(positions, step, extent));
      result = stride(along, axis.step, result);
    } else if (even->step != 0 && extent > 1) {
      const i64 stretched = static_cast<i64>(even->step) * axis.step;
      result = stride(coordinates(positions, step, extent), stretched, result);
    }
    step *= extent;
  }
  return result;
}

NodePtr within(const NodePtr& positions, i64 length) {
  return compute(Op::select, with_number(Op::is_within, positions, length), positions,
                 alongside(positions, ops::nowhere));
}

NodePtr slice(const NodePtr& node, i64 start, i64 count) {
  return Node::gather(node, progression(start, 1, count));
}

NodePtr reverse(const NodePtr& node) {
  return Node::gather(node, progression(node->length() - 1, -1, node->length()));
}

NodePtr gather_or_missing(const NodePtr& source, const NodePtr& positions) {
  const i64 length = source->length();
  NodePtr missing = missing_values(source->type(), positions->length());
  if (length == 0 || positions->length() == 0) return missing;
  return compute(Op::select, with_number(Op::is_within, positions, length),
                 Node::gather(source, with_number(Op::clamp, positions, length)), missing);
}

NodePtr resize(const NodePtr& node, i64 length) {
  if (length == node->length()) return node;
  return length < node->length() ? slice(node, 0, length)
                                 : gather_or_missing(node, Node::position(length));
}

NodePtr repeat(const NodePtr& node, i64 each, i64 length) {
  if (each == 1 || length == 0) return recycle(node, length);
  return Node::gather(node, coordinates(Node::position(length), each, node->length()));
}

NodePtr join(Engine& engine, Type type, std::vector<NodePtr> pieces, i64 runs) {
  const auto is_empty = [](const NodePtr& piece) { return piece->length() == 0; };
  pieces.erase(std::remove_if(pieces.begin(), pieces.end(), is_empty), pieces.end());
  if (pieces.size() <= 1) return pieces.empty() ? Node::empty(type) : pieces.front();
  i64 length = 0;
  for (const NodePtr& piece : pieces) length += piece->length();
  return pieces.size() <= max_lazy_pieces ? join_lazily(pieces, length, runs)
                                          : join_now(engine, pieces, length, runs);
}

}  // namespace gpuvec
