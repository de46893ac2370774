#include "core/graph/node.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "core/runtime/error.h"

namespace gpuvec {
namespace {

// A mistake here would make a kernel read out of bounds, so it is checked in every build.
Signature checked_signature(Op op, Type type, const Node::Inputs& inputs) {
  const std::optional<Signature> signature = signature_of(op, type);
  bool valid = signature.has_value();
  for (int k = 0; valid && k < max_operands; ++k) {
    const NodePtr& input = inputs[k];
    valid = k >= signature->arity ? !input
                                  : input && input->type() == signature->operands[k] &&
                                        input->length() == inputs[0]->length();
  }
  if (valid) return *signature;
  throw Error(Fault::internal_error,
              std::string("Wrong operands for ") + info_of(op).name + " at " + name_of(type) + ".");
}

}  // namespace

Undo::Undo(NodePtr later, NodePtr changed, NodePtr old_values)
    : successor(std::move(later)), positions(std::move(changed)), values(std::move(old_values)) {
  ++successor->handles;
}

Undo::~Undo() { --successor->handles; }

Node::Node(Kind kind, Type type, i64 length) : kind_(kind), type_(type), length_(length) {
  fingerprint_ = fingerprint_.with(static_cast<u64>(length) << 8 | static_cast<u64>(kind) << 4 |
                                   static_cast<u64>(type));
}

NodePtr Node::stored(Type type, i64 length, Buffer buffer) {
  auto node = std::make_shared<Node>(Kind::stored, type, length);
  node->fingerprint_ = Fingerprint::unique();
  node->store(std::move(buffer));
  return node;
}

NodePtr Node::constant(Type type, i64 length, const void* value) {
  auto node = std::make_shared<Node>(Kind::constant, type, length);
  std::memcpy(&node->constant_, value, size_of(type));
  node->fingerprint_ = node->fingerprint_.with(bit_cast<u64>(node->constant_.re))
                           .with(bit_cast<u64>(node->constant_.im));
  return node;
}

NodePtr Node::position(i64 length) {
  return std::make_shared<Node>(Kind::position, Type::i64, length);
}

NodePtr Node::gather(NodePtr source, NodePtr positions) {
  if (positions->length() == 0) return empty(source->type());
  if (source->kind() == Kind::position) return positions;
  if (positions->kind() == Kind::position && positions->length() == source->length()) return source;
  if (source->kind() == Kind::constant) {
    return constant(source->type(), positions->length(), source->constant());
  }
  auto node = std::make_shared<Node>(Kind::gather, source->type(), positions->length());
  node->adopt({std::move(source), std::move(positions)});
  return node;
}

NodePtr Node::search(NodePtr table, NodePtr targets) {
  auto node = std::make_shared<Node>(Kind::search, Type::i64, targets->length());
  node->adopt({std::move(table), std::move(targets)});
  return node;
}

NodePtr Node::marked(NodePtr mask, i64 count) {
  if (count == 0) return empty(Type::i64);
  auto node = std::make_shared<Node>(Kind::marked, Type::i64, count);
  node->adopt({std::move(mask)});
  return node;
}

NodePtr Node::scatter(NodePtr values, NodePtr positions, void* destination) {
  auto node = std::make_shared<Node>(Kind::scatter, values->type(), positions->length());
  std::memcpy(&node->constant_, static_cast<const void*>(&destination), sizeof(destination));
  node->adopt({std::move(values), std::move(positions)});
  return node;
}

NodePtr Node::apply(Op op, Type type, Inputs inputs, Origin origin) {
  const Type result = checked_signature(op, type, inputs).result;
  auto node = std::make_shared<Node>(Kind::apply, result, inputs[0]->length());
  node->op_ = op;
  node->op_type_ = type;
  node->fingerprint_ = node->fingerprint_.with(static_cast<u64>(op));
  node->adopt(std::move(inputs));
  const std::string_view warning = info_of(op).warning;
  if (origin && !warning.empty()) {
    node->site_ = std::make_shared<WarningSite>(WarningSite{warning, std::move(origin)});
    node->fingerprint_ = Fingerprint::unique();  // R would warn of each.
  }
  return node;
}

NodePtr Node::applied_to(Inputs inputs) const {
  NodePtr node = apply(op_, op_type_, std::move(inputs));
  node->site_ = site_;
  if (site_) node->fingerprint_ = Fingerprint::unique();
  return node;
}

void Node::adopt(Inputs inputs) {
  inputs_ = std::move(inputs);
  for (const NodePtr& input : inputs_) {
    if (!input) continue;
    ++input->readers;
    fingerprint_ = fingerprint_.with(input->fingerprint_);
    extent.depth = std::max(extent.depth, input->extent.depth + 1);
    extent.nodes += input->extent.nodes;
    extent.stored_bytes += input->extent.stored_bytes;
  }
}

void Node::drop_inputs() noexcept {
  for (NodePtr& input : inputs_) {
    if (input) --input->readers;
    input = nullptr;
  }
}

const NodePtr& Node::deepest_input() const {
  const auto depth = [](const NodePtr& node) { return node ? node->extent.depth : 0; };
  return *std::max_element(inputs_.begin(), inputs_.end(),
                           [&](const NodePtr& a, const NodePtr& b) { return depth(a) < depth(b); });
}

void Node::store(Buffer buffer) {
  kind_ = Kind::stored;
  buffer_ = std::move(buffer);
  drop_inputs();
  site_ = nullptr;
  undo_ = nullptr;
  extent = {1, 1, static_cast<double>(bytes())};
}

NodePtr Node::hand_over(NodePtr positions, NodePtr values) {
  NodePtr successor = stored(type_, length_, nullptr);
  undo_ = std::make_unique<Undo>(successor, std::move(positions), std::move(values));
  successor->buffer_ = std::move(buffer_);
  kind_ = Kind::superseded;
  undo_budget = 0;
  return successor;
}

NodePtr fold(NodePtr node) {
  bool warned = false;
  return fold(std::move(node), warned);
}

NodePtr fold(NodePtr node, bool& warned) {
  const auto varies = [](const NodePtr& input) {
    return input && input->kind() != Node::Kind::constant;
  };
  const Node::Inputs& inputs = node->inputs();
  if (node->kind() != Node::Kind::apply || std::any_of(inputs.begin(), inputs.end(), varies)) {
    return node;
  }
  NodePtr folded;
  with_instance(node->op(), node->op_type(), [&](auto instance) {
    const auto value = instance.call(warned, [&](auto tag, int k) {
      return read_as<typename decltype(tag)::type>(inputs[k]->constant());
    });
    folded = Node::constant(value, node->length());
  });
  return folded;
}

NodePtr missing_values(Type type, i64 length) {
  NodePtr node;
  with_type(type, [&](auto tag) {
    node = Node::constant(ops::na<typename decltype(tag)::type>(), length);
  });
  return node;
}

NodePtr recycle(NodePtr node, i64 length) {
  const i64 period = node->length();
  if (period == length) return node;
  if (length == 0) return Node::empty(node->type());
  if (node->kind() == Node::Kind::constant) {
    return Node::constant(node->type(), length, node->constant());
  }
  if (period == 1) return Node::gather(std::move(node), Node::constant(i64{0}, length));
  NodePtr positions = Node::position(length);
  if (period < length) {
    positions = Node::apply(Op::wrap, Type::i64, {positions, Node::constant(period, length)});
  }
  return Node::gather(std::move(node), std::move(positions));
}

NodePtr to_precision(NodePtr node, Type type) {
  const Type from = node->type();
  if (from == type) return node;
  const Op to_double = is_complex_type(type) ? Op::to_c128 : Op::to_f64;
  const Op to_single = is_complex_type(type) ? Op::to_c64 : Op::to_f32;
  return fold(Node::apply(is_single(type) ? to_single : to_double, from, {std::move(node)}));
}

}  // namespace gpuvec
