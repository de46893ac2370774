#include "core/linalg/spectra.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "core/algorithms/search.h"
#include "core/graph/rearrange.h"
#include "core/linalg/library_call.h"
#include "core/linalg/norms.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

Type real_type_of(Type type) { return is_single(type) ? Type::f32 : Type::f64; }

Matrix first_columns(const Matrix& vectors, i64 count, Type type) {
  if (count == 0) return {};
  return corner(vectors.with(to_precision(vectors.node, type)), vectors.rows, count);
}

// As all.equal() judges: by the mean difference of the elements that differ, relative to their
// mean size unless that is tiny.
bool nearly_equal(Engine& engine, const NodePtr& target, const NodePtr& other, f64 tolerance) {
  const NodePtr differs = compute(Op::not_equal, target, other);
  const auto count = static_cast<f64>(count_truths(engine, differs).trues);
  if (count == 0) return true;
  const NodePtr zeros = constant_of(target->type(), 0, target->length());
  const f64 size = sum_of_magnitudes(engine, compute(Op::select, differs, target, zeros)) / count;
  const f64 gap = sum_of_magnitudes(engine, compute(Op::subtract, target, other)) / count;
  return gap <= (std::isfinite(size) && size > tolerance ? tolerance * size : tolerance);
}

void require_order(Engine& engine, Decomposition problem, i64 order) {
  Lapack& lapack = engine.backend->lapack(engine.memory);
  problem.type = engine.backend->library_type(problem.type);
  const int largest = lapack.largest_order(problem, static_cast<int>(order));
  if (order <= largest) return;
  const std::string result = std::string(problem.is_singular ? "singular " : "eigen") +
                             (problem.has_vectors ? "vectors" : "values");
  throw Error(Fault::unsupported,
              std::string(lapack.name()) + " finds " + result + " up to order " +
                  std::to_string(largest) + ", and this matrix has order " + std::to_string(order) +
                  ".",
              {{"limit", largest}});
}

}  // namespace

Spectrum decompose_singular(Engine& engine, const Matrix& matrix, i64 left, i64 right) {
  // cuSOLVER takes no wide matrix.
  if (matrix.rows < matrix.columns) {
    const Spectrum turned = decompose_singular(engine, adjoint(matrix), right, left);
    return {turned.values, turned.right, turned.left};
  }
  const i64 order = matrix.columns;
  SingularVectors vectors = left > order ? SingularVectors::full : SingularVectors::thin;
  if (left == 0 && right == 0) vectors = SingularVectors::none;
  const i64 kept = vectors == SingularVectors::none ? 0 : order;
  require_order(engine, {matrix.type(), true, kept > 0}, order);

  const Matrix work = writable(engine, matrix);
  const NodePtr values = blank(engine, real_type_of(work.type()), order);
  const Matrix u = blank(engine, work.type(), matrix.rows, left > order ? matrix.rows : kept);
  const Matrix v_adjoint = blank(engine, work.type(), kept, kept);
  const Outcome outcome(engine);
  use_lapack(engine).decompose_singular(work.type(), block_of(work), vectors, values->data(),
                                        u.node->data(), v_adjoint.node->data(), outcome.address());
  outcome.require_success();
  return {to_precision(values, real_type_of(matrix.type())), first_columns(u, left, matrix.type()),
          first_columns(adjoint(v_adjoint), right, matrix.type())};
}

Spectrum decompose_hermitian(Engine& engine, const Matrix& matrix, bool with_vectors) {
  const i64 order = matrix.rows;
  require_order(engine, {matrix.type(), false, with_vectors}, order);
  const Matrix work = writable(engine, matrix);
  const NodePtr values = blank(engine, real_type_of(work.type()), order);
  const Outcome outcome(engine);
  use_lapack(engine).decompose_hermitian(work.type(), block_of(work), with_vectors, values->data(),
                                         outcome.address());
  outcome.require_success();
  const NodePtr backwards =
      grid({{Node::position(order), 1}, {progression(order - 1, -1, order), order}});
  return {to_precision(reverse(values), real_type_of(matrix.type())),
          {},
          first_columns(work.with(Node::gather(work.node, backwards)), with_vectors ? order : 0,
                        matrix.type())};
}

bool is_hermitian(Engine& engine, const Matrix& square) {
  const f64 tolerance = 100 * (is_single(square.type()) ? std::numeric_limits<f32>::epsilon()
                                                        : std::numeric_limits<f64>::epsilon());
  const NodePtr mirrored = adjoint(square).node;
  if (count_truths(engine, compute(Op::not_equal, square.node, mirrored)).trues == 0) return true;
  // The first and the last two rows must each pass a looser test too.
  const i64 order = square.rows;
  for (const i64 row : {i64{0}, i64{1}, order - 2, order - 1}) {
    const NodePtr positions = progression(std::clamp<i64>(row, 0, order - 1), order, order);
    if (!nearly_equal(engine, Node::gather(square.node, positions),
                      Node::gather(mirrored, positions), 8 * tolerance)) {
      return false;
    }
  }
  return nearly_equal(engine, square.node, mirrored, tolerance);
}

}  // namespace gpuvec
