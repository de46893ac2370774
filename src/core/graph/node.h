// The lazy graph. A node's values never change; storing it only replaces its recipe by its data.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/fingerprint.h"
#include "core/graph/type_info.h"
#include "core/runtime/memory.h"

namespace gpuvec {

class Node;
using NodePtr = std::shared_ptr<Node>;

// The cost of reading one element, in additions.
constexpr int read_cost = 4;

// The call that made a node. Only the bridge knows what it points to.
using Origin = std::shared_ptr<void>;

struct WarningSite {
  std::string_view message;
  Origin origin;
  bool is_raised = false;    // by a pass, as far as the host has seen
  bool is_reported = false;  // to Engine::warnings
  bool is_overdue = false;   // a call has ended with it unread, while nothing listened
};

using WarningSites = std::vector<std::shared_ptr<WarningSite>>;

// `bits` has one for each of the `sites`.
inline void mark_raised(const WarningSites& sites, u64 bits) {
  for (std::size_t k = 0; k < sites.size(); ++k) sites[k]->is_raised |= (bits >> k & 1) != 0;
}

// How to get back the values of an array whose memory a later version has taken over.
class Undo {
 public:
  Undo(NodePtr later, NodePtr changed, NodePtr old_values);
  ~Undo();
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;

  const NodePtr successor, positions, values;
};

class Node {
 public:
  // The planner restores a superseded node before it reads one: see core/graph/assignment.h.
  enum class Kind {
    stored,
    constant,
    position,
    gather,
    search,
    marked,
    scatter,
    apply,
    superseded
  };
  using Inputs = std::array<NodePtr, max_operands>;

  static NodePtr stored(Type type, i64 length, Buffer buffer);
  static NodePtr empty(Type type) { return stored(type, 0, nullptr); }
  static NodePtr constant(Type type, i64 length, const void* value);
  template <class T>
  static NodePtr constant(T value, i64 length) {
    return constant(type_of<T>, length, &value);
  }
  // 0, 1, ..., length - 1.
  static NodePtr position(i64 length);
  // The elements of `source` at `positions`, all of which must lie within it.
  static NodePtr gather(NodePtr source, NodePtr positions);
  // For each target, the position of the first greater element of `table`, or else of its last.
  // The table is stored, rising and not empty, and no assignment may reach it.
  static NodePtr search(NodePtr table, NodePtr targets);
  // The positions where `mask` is TRUE, and ops::nowhere where it is NA: `count` in all. They take
  // a pass of their own, so the planner stores them before a program reads them.
  static NodePtr marked(NodePtr mask, i64 count);
  // `values`. A pass over this node also writes them at `positions` of `destination`.
  static NodePtr scatter(NodePtr values, NodePtr positions, void* destination);
  // The inputs have one length, and the types that `op` takes at `type`. With no origin the
  // node never warns.
  static NodePtr apply(Op op, Type type, Inputs inputs, Origin origin = nullptr);

  // The same operation, with the same warning, on other inputs.
  NodePtr applied_to(Inputs inputs) const;

  Node(Kind kind, Type type, i64 length);
  ~Node() { drop_inputs(); }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  Kind kind() const { return kind_; }
  Type type() const { return type_; }
  i64 length() const { return length_; }
  std::size_t bytes() const { return bytes_of(type_, length_); }
  bool is_stored() const { return kind_ == Kind::stored; }

  void* data() const { return buffer_.get(); }
  const void* constant() const { return &constant_; }
  Op op() const { return op_; }
  Type op_type() const { return op_type_; }
  // Whether a comparison or a logical operation made it, even if it has been stored since.
  bool is_test() const { return info_of(op_).gives_logical(); }
  const Inputs& inputs() const { return inputs_; }
  const NodePtr& deepest_input() const;
  const std::shared_ptr<WarningSite>& site() const { return site_; }

  Fingerprint fingerprint() const { return fingerprint_; }

  const Undo* undo() const { return undo_.get(); }

  void store(Buffer buffer);
  // Takes the memory of a stored node that is about to be destroyed.
  Buffer give_up_memory() { return std::move(buffer_); }
  // Returns a stored node with this one's memory. `values` are those that it holds at `positions`.
  NodePtr hand_over(NodePtr positions, NodePtr values);

  // Upper bounds for the graph beneath: shared nodes count once for each path to them, and
  // storing an input does not update its users. The planner tightens them when they matter.
  struct Extent {
    int depth = 1;
    double nodes = 1;
    double stored_bytes = 0;
  };
  Extent extent;

  int handles = 0;              // R objects that stand for this node, and an Undo that leads to it
  int readers = 0;              // the inputs of lazy nodes that are this one
  i64 times_computed = 0;       // by passes that computed all of it, and kept none
  bool will_be_reread = false;  // so the first such pass keeps it
  std::size_t undo_budget = 0;  // bytes; zero unless an assignment made this node
  i64 transposed_rows = 0;      // of the source, if this gather transposes a matrix
  u64 last_walk = 0;            // the latest walk that reached this node

 private:
  void adopt(Inputs inputs);
  void drop_inputs() noexcept;

  Kind kind_;
  Type type_;
  i64 length_;
  Fingerprint fingerprint_;
  Buffer buffer_;
  c128 constant_ = {0, 0};
  Op op_ = {};
  Type op_type_ = {};
  Inputs inputs_;
  std::shared_ptr<WarningSite> site_;
  std::unique_ptr<Undo> undo_;
};

// An operation that never warns, at the type of its last operand.
template <class... Rest>
NodePtr compute(Op op, const NodePtr& first, const Rest&... rest) {
  Node::Inputs inputs = {first, rest...};
  const Type type = inputs[sizeof...(Rest)]->type();
  return Node::apply(op, type, std::move(inputs));
}

// An operation on constants as a constant, which spares each element of a kernel the work. It
// never warns. Any other node is returned as it is.
NodePtr fold(NodePtr node);
// The same, which also says whether the operation would have warned.
NodePtr fold(NodePtr node, bool& warned);

// `value`, as often as `model` has elements.
template <class T>
NodePtr alongside(const NodePtr& model, T value) {
  return Node::constant(value, model->length());
}

NodePtr missing_values(Type type, i64 length);

// Repeats or cuts `node` to `length` elements, as R recycles. An empty node has none to repeat.
NodePtr recycle(NodePtr node, i64 length);

// To double or single precision, from a type of the same kind or from whole numbers to reals.
NodePtr to_precision(NodePtr node, Type type);

}  // namespace gpuvec
