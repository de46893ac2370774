#include "core/linalg/reflections.h"

#include <algorithm>
#include <cmath>

#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/linalg/library_call.h"
#include "core/linalg/norms.h"
#include "core/linalg/tiles.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

constexpr i64 widest_run = 256;
// Above this, cuSOLVER's geqrf is slower than products are, and its launches grow long.
constexpr i64 most_rows_for_library = i64{1} << 21;

// The square at the top of a run of vectors, with their heads and the zeros above those.
Matrix top_of(const Reflections& reflections, Range run) {
  const i64 order = run.size();
  const NodePtr places = progression(run.begin, 1, order);
  const NodePtr stored =
      Node::gather(reflections.tails.node, grid({{places, 1}, {places, reflections.tails.rows}}));
  return splice(diagonal_matrix(slice(reflections.heads, run.begin, order), order, order), stored);
}

// T solves (I + W G) T = W, where W has the weights on its diagonal, and G is U'U above its own.
Matrix triangle_of(Engine& engine, const NodePtr& weights, Block top, Block rest) {
  const Type type = weights->type();
  const i64 order = weights->length();
  Matrix triangle = writable(engine, diagonal_matrix(weights, order, order));
  if (order == 1) return triangle;
  const Matrix gram = blank(engine, type, order, order);
  multiply_blocks(engine, type, {top, Form::transposed}, {top, Form::plain}, block_of(gram));
  multiply_by_transpose(engine, type, {rest, Form::transposed}, block_of(gram), Update::add);
  const Matrix weighted = writable(
      engine, gram.with(compute(Op::multiply, gram.node, Node::gather(weights, rows_of(gram)))));
  substitute(engine, type, {{block_of(weighted), Form::plain}, true, true}, block_of(triangle));
  return triangle;
}

// The long part of U is read where it lies.
void reflect_run(Engine& engine, const Reflections& reflections, Range run, Form form,
                 Block sides) {
  const Type type = reflections.tails.type();
  const Range below = {run.end, sides.rows};
  const Matrix square = writable(engine, top_of(reflections, run));
  const Block top = block_of(square);
  const Block rest = part_of(type, block_of(reflections.tails), below, run);
  const Block top_sides = part_of(type, sides, run, {0, sides.columns});
  const Block rest_sides = part_of(type, sides, below, {0, sides.columns});
  const Matrix triangle =
      triangle_of(engine, slice(reflections.weights, run.begin, run.size()), top, rest);

  const Matrix overlaps = blank(engine, type, run.size(), sides.columns);
  const Matrix amounts = blank(engine, type, run.size(), sides.columns);
  const auto multiply = [&](Block a, Form form_of_a, Block b, Block product, Update update) {
    multiply_blocks(engine, type, {a, form_of_a}, {b, Form::plain}, product, update);
  };
  multiply(top, Form::transposed, top_sides, block_of(overlaps), Update::replace);
  multiply(rest, Form::transposed, rest_sides, block_of(overlaps), Update::add);
  multiply(block_of(triangle), form, block_of(overlaps), block_of(amounts), Update::replace);
  multiply(top, Form::plain, block_of(amounts), top_sides, Update::subtract);
  multiply(rest, Form::plain, block_of(amounts), rest_sides, Update::subtract);
}

// Elmroth and Gustavson's recursion, "Applying recursion to serial and parallel QR factorization
// leads to better performance" (2000).
class Triangulariser {
 public:
  Triangulariser(Engine& engine, const Matrix& matrix)
      : engine_(engine),
        type_(matrix.type()),
        found_{matrix, constant_of(type_, 1, matrix.shorter_side()),
               blank(engine, type_, matrix.shorter_side())} {}

  // The columns beyond a wide matrix's square only follow: geqrf would want 8 kB for each.
  NodePtr run() {
    const i64 order = matrix().shorter_side();
    factor({0, order});
    reflect_later({0, order}, matrix().columns);
    return found_.weights;
  }

 private:
  const Matrix& matrix() const { return found_.tails; }

  void factor(Range columns) {
    if (matrix().rows <= most_rows_for_library) return factor_by_library();
    while (columns.size() > 1) {
      const Range left = {columns.begin, columns.begin + std::min(columns.size() / 2, widest_run)};
      factor(left);
      reflect_later(left, columns.end);
      columns.begin = left.end;
    }
    factor_column(columns.begin);
  }

  void reflect_later(Range done, i64 end) {
    reflect(engine_, found_, done, Form::transposed,
            part_of(type_, block_of(matrix()), {0, matrix().rows}, {done.end, end}));
  }

  void factor_by_library() {
    const Outcome outcome(engine_);
    const Block tall = block_of({matrix().node, matrix().rows, matrix().shorter_side()});
    use_lapack(engine_).factor_qr(type_, tall, found_.weights->data(), outcome.address());
    outcome.require_success();
  }

  void factor_column(i64 column) {
    engine_.check_interrupt();
    const NodePtr& values = matrix().node;
    const i64 diagonal = column * (matrix().rows + 1);
    const NodePtr places = progression(diagonal + 1, 1, matrix().rows - column - 1);
    const NodePtr tail = to_precision(Node::gather(values, places), Type::f64);
    const f64 tail_length = euclidean_norm(engine_, tail);
    if (tail_length == 0) return write_one(found_.weights, column, 0);
    const f64 head = read_at(engine_, values, {diagonal}).front();
    const f64 length = std::hypot(head, tail_length);
    const f64 image = head < 0 ? length : -length;
    const f64 weight = 1 - head / image;
    // In two steps, because head - image may overflow.
    const NodePtr shares = compute(Op::divide, tail, alongside(tail, image));
    const NodePtr scaled = compute(Op::multiply, shares, alongside(tail, -1 / weight));
    write_at(engine_, values->data(), places, to_precision(scaled, type_));
    write_one(values, diagonal, image);
    write_one(found_.weights, column, weight);
  }

  void write_one(const NodePtr& array, i64 position, f64 value) {
    write_at(engine_, array->data(), Node::constant(position, 1), constant_of(type_, value, 1));
  }

  Engine& engine_;
  Type type_;
  Reflections found_;
};

}  // namespace

void reflect(Engine& engine, const Reflections& reflections, Range columns, Form form,
             Block sides) {
  if (sides.columns == 0) return;
  // Finding T costs as much as reflecting a side for each vector of the run.
  const i64 width = std::clamp<i64>(sides.columns, 32, widest_run);
  const i64 runs = (columns.size() + width - 1) / width;
  in_slices(engine, {0, runs}, 1, [&](Range step) {
    const i64 first = columns.begin + width * (form == Form::plain ? runs - step.end : step.begin);
    reflect_run(engine, reflections, {first, std::min(first + width, columns.end)}, form, sides);
  });
}

NodePtr triangularise(Engine& engine, const Matrix& matrix) {
  return Triangulariser(engine, matrix).run();
}

}  // namespace gpuvec
