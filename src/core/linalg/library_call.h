// Between nodes, which may be lazy, and the back end's libraries, which read and write memory.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

// The back end's routines. Each use counts as a launch.
Blas& use_blas(Engine& engine);
Lapack& use_lapack(Engine& engine);

// Memory for a routine to fill.
NodePtr blank(Engine& engine, Type type, i64 length);
Matrix blank(Engine& engine, Type type, i64 rows, i64 columns);

// These two give the values in memory, in the type that the libraries work in. The first stores a
// lazy node, since a loop will read it again.
NodePtr readable(Engine& engine, const NodePtr& node);
Matrix writable(Engine& engine, const Matrix& matrix);

// The block of memory of a stored matrix.
Block block_of(const Matrix& matrix);

Block part_of(Type type, Block block, Range rows, Range columns);
// The ranges are of the factor as it enters a product, which may be transposed.
Factor part_of(Type type, Factor factor, Range rows, Range columns);

// Where a LAPACK routine reports.
class Outcome {
 public:
  explicit Outcome(Engine& engine);
  i32* address() const { return static_cast<i32*>(info_->data()); }
  // These wait for the routine. The step that failed counts from one.
  int failed_step() const;
  void require_success() const;

 private:
  Engine& engine_;
  NodePtr info_;
};

}  // namespace gpuvec
