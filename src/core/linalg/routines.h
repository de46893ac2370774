// What the engine needs from a back end's numerical libraries. All addresses are the device's,
// matrices lie column by column with no gaps, and no extent is zero.
#pragma once

#include <vector>

#include "ops/types.h"

namespace gpuvec {

class Memory;

// How a matrix enters a routine. The values are BLAS's letters.
enum class Form : char { plain = 'N', transposed = 'T', adjoint = 'C' };

struct Factor {
  const void* data;
  int rows, columns;  // as it is stored
  Form form;

  int height() const { return form == Form::plain ? rows : columns; }
  int width() const { return form == Form::plain ? columns : rows; }
};

// The top left corner of a matrix that has `rows` rows.
struct Triangle {
  const void* data;
  int rows, order;
  bool upper, unit_diagonal;
  Form form;
};

// A matrix that a routine overwrites.
struct Block {
  void* data;
  int rows, columns;
};

class Routines {
 public:
  Routines() = default;
  Routines(const Routines&) = delete;
  Routines& operator=(const Routines&) = delete;
  virtual ~Routines() = default;
};

class Blas : public Routines {
 public:
  virtual void multiply(Type type, Factor a, Factor b, void* product) = 0;
  virtual void multiply_vector(Type type, Factor a, const void* vector, void* product) = 0;
  // Writes at least the upper triangle of `a` times its transpose.
  virtual void multiply_by_transpose(Type type, Factor a, void* product) = 0;
  virtual void solve_triangular(Type type, Triangle a, Block sides) = 0;
};

enum class SingularVectors : char { none = 'N', thin = 'S', full = 'A' };

// Each writes LAPACK's status to `info`: 0, or from 1 the step that failed.
class Lapack : public Routines {
 public:
  // Of a square matrix. The pivots count from one.
  virtual void factor_lu(Type type, Block a, i64* pivots, i32* info) = 0;
  virtual void solve_lu(Type type, const void* lu, const i64* pivots, Block sides, i32* info) = 0;
  // These three take reals. Cholesky's upper factor replaces `a`, whose lower half is not read.
  virtual void factor_cholesky(Type type, Block a, i32* info) = 0;
  virtual void factor_qr(Type type, Block a, void* scales, i32* info) = 0;
  // Applies the Q that the columns of `reflectors` stand for, in their form.
  virtual void apply_q(Type type, Factor reflectors, const void* scales, Block sides,
                       i32* info) = 0;
  // `a` is not wide. The values fall, and `right` receives the adjoint of V.
  virtual void decompose_singular(Type type, Block a, SingularVectors vectors, void* values,
                                  void* left, void* right, i32* info) = 0;
  // Reads the lower triangle. The values rise, and the vectors replace `a`.
  virtual void decompose_hermitian(Type type, Block a, bool vectors, void* values, i32* info) = 0;
};

// A real sparse matrix by rows, with positions from zero.
struct CompressedRows {
  Type type;
  int rows, columns, entries, longest_row;
  const i32 *starts, *indices;
  const void* values;
};

// Keeps whatever speeds up the products of one matrix, which outlives it.
class SparseMultiplier : public Routines {
 public:
  // A repeat gives the same bits.
  virtual void multiply(const void* dense, Block product) = 0;
};

// Arrays of complex numbers, one after another. With several axes, at most three, there is one.
struct Transform {
  Type type;
  std::vector<i64> extents;  // the fastest first
  i64 count;
};

class Fourier : public Routines {
 public:
  // With R's sign, and unscaled. `output` may be `input`.
  virtual void transform(const Transform& shape, bool inverse, const void* input, void* output) = 0;
};

}  // namespace gpuvec
