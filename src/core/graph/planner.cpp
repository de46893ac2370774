#include "core/graph/planner.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/graph/assignment.h"
#include "core/graph/passes.h"
#include "core/graph/walk.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

// From this cost for each element, computing a value again is dearer than writing and reading it.
constexpr int costly = 48;

int cost_of(const NodePtr& root) {
  int cost = 0;
  for (const NodePtr& node : nodes_under(root)) {
    if (node->is_stored() || node->kind() == Node::Kind::gather) cost += read_cost;
    if (node->kind() == Node::Kind::search) cost += info_of(Op::search).cost;
    if (node->kind() == Node::Kind::apply) cost += info_of(node->op()).cost;
  }
  return cost;
}

// Exact, unlike Node::extent.
int refresh_depth(const NodePtr& root) {
  std::vector<NodePtr> nodes = nodes_under(root);
  std::sort(nodes.begin(), nodes.end(),
            [](const NodePtr& a, const NodePtr& b) { return a->extent.depth < b->extent.depth; });
  for (const NodePtr& node : nodes) {
    if (node->inputs()[0]) node->extent.depth = node->deepest_input()->extent.depth + 1;
  }
  return root->extent.depth;
}

// The node half-way down the longest path.
NodePtr middle_of(const NodePtr& root) {
  const int depth = refresh_depth(root);
  if (depth <= 2) throw Error(Fault::internal_error, "An operation does not fit in a kernel.");
  NodePtr node = root;
  while (node->extent.depth > (depth + 1) / 2) node = node->deepest_input();
  return node;
}

void fill(Engine& engine, const NodePtr& node, const Program& program, Buffer buffer) {
  map(engine, program, {0, node->length()}, buffer.get());
  node->store(std::move(buffer));
}

// A gather may read little of its source, so a pass does not count as computing what lies there.
bool is_computed_whole(const Node& node) { return node.kind() == Node::Kind::apply; }

// Cheap work that reads several arrays pays for its storage only if it goes on being used, as the
// vectors of an iteration are. Left lazy, those would read one more array at every step.
bool is_read_often(const NodePtr& root) {
  if (root->times_computed < 3) return false;
  const std::vector<NodePtr> nodes = nodes_under(root);
  return std::count_if(nodes.begin(), nodes.end(), [&](const NodePtr& node) {
           return node->is_stored() && node->length() >= root->length();
         }) > 1;
}

// Null unless computing `node` again is dearer than keeping it, and there is room.
Buffer room_to_keep(Engine& engine, const NodePtr& node) {
  if (node->kind() == Node::Kind::marked || node->bytes() > engine.memory.room() / 4)
    return nullptr;
  const bool pays = node->will_be_reread || cost_of(node) >= costly || is_read_often(node);
  return pays ? engine.memory.try_allocate(node->bytes()) : nullptr;
}

// What a pass over all of `root` should keep: the parts that are used again, or will be.
std::vector<Kept> worth_keeping(Engine& engine, const NodePtr& root) {
  const auto is_new = [](const Node& node) {
    return is_computed_whole(node) && node.times_computed == 0;
  };
  std::vector<Kept> kept;
  for (const NodePtr& node : nodes_under(root, is_new)) {
    if (!is_computed_whole(*node)) continue;
    if (node->times_computed++ == 0 && !node->will_be_reread) continue;
    if (Buffer buffer = room_to_keep(engine, node)) {
      kept.push_back({node, Node::stored(node->type(), node->length(), std::move(buffer))});
    }
  }
  return kept;
}

Program plan(Engine& engine, const NodePtr& node, const std::vector<Kept>& wanted) {
  for (;;) {
    NodePtr obstacle;
    std::optional<Program> program = lower(node, obstacle, wanted);
    if (program) return std::move(*program);
    store(engine, obstacle ? obstacle : middle_of(node));
  }
}

void store_in(Engine& engine, const NodePtr& node, Buffer buffer) {
  node->will_be_reread = false;
  if (node->kind() == Node::Kind::marked) {
    compact(engine, plan_whole(engine, node->inputs()[0]), static_cast<i64*>(buffer.get()));
    return node->store(std::move(buffer));
  }
  // If the node itself is what is used again, storing it is enough.
  const Program program =
      node->times_computed > 0 ? plan_part(engine, node) : plan_whole(engine, node);
  fill(engine, node, program, std::move(buffer));
}

// A gather computes its source anew at each position. Left alone, a stencil that a loop applies
// to its own result would double the work at every step.
void store_gathered_often(Engine& engine, const NodePtr& root) {
  std::unordered_map<const Node*, double> reads;
  for (const NodePtr& node : nodes_under(root)) {
    if (node->kind() != Node::Kind::gather || node->inputs()[0]->is_stored()) continue;
    const NodePtr source = node->inputs()[0];
    double& times = reads[source.get()];
    // A pass over a few elements reads no more than those, however long the gather is.
    const i64 elements = std::min(node->length(), root->length());
    times += static_cast<double>(elements) / static_cast<double>(source->length());
    Buffer buffer = times > 1.5 ? room_to_keep(engine, source) : nullptr;
    if (buffer) store_in(engine, source, std::move(buffer));
  }
}

// The same graph in new nodes, which a plan may pretend to store.
NodePtr sketch_of(const NodePtr& node, std::unordered_map<const Node*, NodePtr>& made) {
  if (node->kind() == Node::Kind::superseded || node->kind() == Node::Kind::marked)
    return Node::stored(node->type(), node->length(), nullptr);
  if (!node->inputs()[0]) return node;
  if (made.count(node.get()) != 0) return made[node.get()];
  Node::Inputs inputs;
  for (int k = 0; k < max_operands && node->inputs()[k]; ++k)
    inputs[k] = sketch_of(node->inputs()[k], made);
  if (node->kind() == Node::Kind::gather)
    return made[node.get()] = Node::gather(inputs[0], inputs[1]);
  if (node->kind() == Node::Kind::search)
    return made[node.get()] = Node::search(inputs[0], inputs[1]);
  const Origin origin = node->site() ? node->site()->origin : nullptr;
  return made[node.get()] = Node::apply(node->op(), node->op_type(), std::move(inputs), origin);
}

void foresee(const NodePtr& sketch, std::vector<Program>& passes) {
  NodePtr obstacle;
  std::optional<Program> program;
  while (!(program = lower(sketch, obstacle))) {
    const NodePtr middle = middle_of(sketch);
    foresee(middle, passes);
    middle->store(nullptr);
  }
  passes.push_back(std::move(program).value_or(Program{}));
}

}  // namespace

std::vector<Program> foresee_passes(const NodePtr& node) {
  std::unordered_map<const Node*, NodePtr> made;
  std::vector<Program> passes;
  if (!node->is_stored() && node->length() > 0) foresee(sketch_of(node, made), passes);
  return passes;
}

Program plan_part(Engine& engine, const NodePtr& node) { return plan(engine, node, {}); }

Program plan_whole(Engine& engine, const NodePtr& node) {
  if (!node->inputs()[0]) return plan_part(engine, node);
  store_gathered_often(engine, node);
  return plan(engine, node, worth_keeping(engine, node));
}

std::optional<Program> plan_terms(Engine& engine, const std::vector<NodePtr>& nodes,
                                  bool are_more_to_come) {
  // One graph that holds them all, in which a part that they share counts once.
  NodePtr all = nodes[0];
  for (std::size_t k = 1; k < nodes.size(); ++k) all = compute(Op::add, all, nodes[k]);
  store_gathered_often(engine, all);
  return lower_terms(nodes, are_more_to_come ? worth_keeping(engine, all) : std::vector<Kept>{});
}

void store(Engine& engine, const NodePtr& node) {
  restore(engine, node);
  if (node->is_stored()) return;
  if (node->length() == 0) return node->store(nullptr);
  store_in(engine, node, engine.memory.allocate(node->bytes()));
}

bool store_if_costly(Engine& engine, const NodePtr& node) {
  if (!node->is_stored() && node->length() > 0) {
    if (Buffer buffer = room_to_keep(engine, node)) store_in(engine, node, std::move(buffer));
  }
  return node->is_stored();
}

bool store_if_room(Engine& engine, const NodePtr& node) {
  if (node->is_stored()) return true;
  Buffer buffer = engine.memory.try_allocate(node->bytes());
  if (buffer) fill(engine, node, plan_part(engine, node), std::move(buffer));
  return node->is_stored();
}

NodePtr stored_copy(Engine& engine, const NodePtr& node) {
  Buffer buffer = engine.memory.allocate(node->bytes());
  if (node->is_stored()) {
    copy(engine, *node, buffer.get());
  } else {
    map(engine, plan_whole(engine, node), {0, node->length()}, buffer.get());
  }
  return Node::stored(node->type(), node->length(), std::move(buffer));
}

void write_at(Engine& engine, void* array, const NodePtr& positions, const NodePtr& values) {
  scatter(engine, plan_whole(engine, Node::scatter(values, positions, array)));
}

void keep_bounded(Engine& engine, const NodePtr& node) {
  Node::Extent& extent = node->extent;
  const auto may_pin = static_cast<double>(std::max(engine.memory.allowance(), 2 * node->bytes()));
  if (extent.nodes <= max_graph_nodes && extent.stored_bytes <= may_pin) return;

  const std::vector<NodePtr> nodes = nodes_under(node);
  extent.nodes = static_cast<double>(nodes.size());
  extent.stored_bytes = 0;
  double pinned = 0;  // Data that no R object holds live only for the graphs that read them.
  for (const NodePtr& input : nodes) {
    const double bytes = input->is_stored() ? static_cast<double>(input->bytes()) : 0;
    extent.stored_bytes += bytes;
    if (input->handles == 0) pinned += bytes;
  }
  if (extent.nodes > max_graph_nodes || pinned > may_pin) store(engine, node);
}

void keep_apart_if_small(Engine& engine, const NodePtr& part, const Node& source) {
  // Reading a lazy part of an array after the next assignment to it would rebuild the whole array.
  const double most = source.undo_budget > 0 ? 1.0 / 4 : 1.0 / 64;
  // The extent of a loop's result counts its first arrays many times over.
  const double held =
      std::min(source.extent.stored_bytes, 8.0 * static_cast<double>(source.bytes()));
  constexpr double least_worth_a_pass = 4096;
  if (held >= least_worth_a_pass && static_cast<double>(part->bytes()) <= most * held)
    store(engine, part);
}

}  // namespace gpuvec
