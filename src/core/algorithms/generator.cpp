#include "core/algorithms/generator.h"

#include <algorithm>

#include "core/graph/planner.h"
#include "core/graph/rearrange.h"

namespace gpuvec {
namespace {

// The same on both back ends, so that a saved generator repeats its calls exactly on either.
constexpr i64 slice_length = i64{1} << 24;

Type type_of_output(Output output) {
  return output == Output::uniform_f64 || output == Output::normal_f64 ? Type::f64 : Type::f32;
}

bool comes_in_pairs(Output output) {
  return output == Output::normal_f64 || output == Output::normal_f32;
}

}  // namespace

NodePtr Generator::take(Engine& engine, Output output, i64 count) {
  NodePtr spare = take_spare(output);
  if (!spare) return generate(engine, output, count, true);
  if (count == 1) return spare;
  return join(engine, spare->type(), {spare, generate(engine, output, count - 1, true)});
}

void Generator::skip(Engine& engine, Output output, i64 count) {
  if (take_spare(output)) --count;
  if (count > 0) generate(engine, output, count, false);
}

NodePtr Generator::take_spare(Output output) {
  NodePtr spare = std::exchange(spare_, nullptr);
  return output == spare_output_ ? spare : nullptr;
}

NodePtr Generator::generate(Engine& engine, Output output, i64 count, bool keep) {
  const Type type = type_of_output(output);
  const i64 made = comes_in_pairs(output) ? count + count % 2 : count;
  const i64 held = keep ? made : std::min(made, slice_length);
  const NodePtr numbers = Node::stored(type, held, engine.memory.allocate(bytes_of(type, held)));
  in_slices(engine, {0, made}, slice_length, [&](Range range) {
    char* destination = static_cast<char*>(numbers->data()) + bytes_of(type, range.begin % held);
    sequence_->write(output, destination, range.size());
  });
  ++engine.counts.launches;
  if (made > count) {
    spare_ = stored_copy(engine, slice(numbers, count % held, 1));
    spare_output_ = output;
  }
  return keep ? slice(numbers, 0, count) : nullptr;
}

}  // namespace gpuvec
