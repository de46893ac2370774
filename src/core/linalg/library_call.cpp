#include "core/linalg/library_call.h"

#include <string>
#include <utility>

#include "core/graph/planner.h"
#include "core/runtime/error.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

NodePtr in_library_type(Engine& engine, const NodePtr& node) {
  return to_precision(node, engine.backend->library_type(node->type()));
}

}  // namespace

Blas& use_blas(Engine& engine) {
  ++engine.counts.launches;
  return engine.backend->blas(engine.memory);
}

Lapack& use_lapack(Engine& engine) {
  ++engine.counts.launches;
  return engine.backend->lapack(engine.memory);
}

NodePtr blank(Engine& engine, Type type, i64 length) {
  return Node::stored(type, length, engine.memory.allocate(bytes_of(type, length)));
}

Matrix blank(Engine& engine, Type type, i64 rows, i64 columns) {
  return {blank(engine, type, rows * columns), rows, columns};
}

NodePtr readable(Engine& engine, const NodePtr& node) {
  NodePtr values = in_library_type(engine, node);
  store(engine, values);
  return values;
}

Matrix writable(Engine& engine, const Matrix& matrix) {
  return matrix.with(stored_copy(engine, in_library_type(engine, matrix.node)));
}

Block block_of(const Matrix& matrix) {
  const auto rows = static_cast<int>(matrix.rows);
  return {matrix.node->data(), rows, static_cast<int>(matrix.columns), rows};
}

Block part_of(Type type, Block block, Range rows, Range columns) {
  return {
      static_cast<char*>(block.data) + bytes_of(type, rows.begin + columns.begin * block.stride),
      static_cast<int>(rows.size()), static_cast<int>(columns.size()), block.stride};
}

Factor part_of(Type type, Factor factor, Range rows, Range columns) {
  if (factor.form != Form::plain) std::swap(rows, columns);
  return {part_of(type, factor.stored, rows, columns), factor.form};
}

Outcome::Outcome(Engine& engine) : engine_(engine), info_(blank(engine, Type::i32, 1)) {}

int Outcome::failed_step() const {
  const auto info = static_cast<int>(read_at(engine_, info_, {0}).front());
  if (info >= 0) return info;
  throw Error(Fault::internal_error, "LAPACK refused its argument " + std::to_string(-info) + ".");
}

void Outcome::require_success() const {
  if (failed_step() > 0) throw Error(Fault::bad_argument, "The decomposition did not converge.");
}

}  // namespace gpuvec
