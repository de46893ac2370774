// What the engine needs from a back end's numerical libraries. All addresses are the device's,
// matrices lie column by column, and no extent is zero.
#pragma once

#include <vector>

#include "ops/types.h"

namespace gpuvec {

class Memory;

// How a matrix enters a routine. The values are BLAS's letters.
enum class Form : char { plain = 'N', transposed = 'T', adjoint = 'C' };

// A matrix in memory, or a rectangle of one.
struct Block {
  void* data;
  int rows, columns;
  int stride;  // the elements from one column to the next
};

// A block that a routine only reads.
struct Factor {
  Block stored;
  Form form;

  int height() const { return form == Form::plain ? stored.rows : stored.columns; }
  int width() const { return form == Form::plain ? stored.columns : stored.rows; }
  Factor transposed() const {
    return {stored, form == Form::plain ? Form::transposed : Form::plain};
  }
};

// Half of a square.
struct Triangle {
  Factor square;
  bool upper, unit_diagonal;
};

// The effect of a product on the values that its block held.
enum class Update { replace, add, subtract };

class Routines {
 public:
  Routines() = default;
  Routines(const Routines&) = delete;
  Routines& operator=(const Routines&) = delete;
  virtual ~Routines() = default;
};

// Call these through core/linalg/tiles.h, which keeps each call within the libraries' limits.
class Blas : public Routines {
 public:
  virtual void multiply(Type type, Factor a, Factor b, Block product, Update update) = 0;
  virtual void multiply_vector(Type type, Factor a, const void* vector, void* product,
                               Update update) = 0;
  // Writes at least the upper triangle of `a` times its transpose.
  virtual void multiply_by_transpose(Type type, Factor a, Block product, Update update) = 0;
  virtual void solve_triangular(Type type, Triangle a, Block sides) = 0;
  // For doubles. Writes NA, where the product has mere NaN, along each row in which `a` has an NA,
  // and each column in which `b` has. Nothing promises that a BLAS keeps the bits that tell them
  // apart.
  virtual void restore_missing(Factor a, Factor b, Block product) = 0;
};

enum class SingularVectors : char { none = 'N', thin = 'S', full = 'A' };

// A problem for decompose_singular(), or else for decompose_hermitian().
struct Decomposition {
  Type type;
  bool is_singular, has_vectors;
};

// Each routine writes LAPACK's status to `info`: 0, or from 1 the step that failed. Their
// blocks have no gaps between the columns.
class Lapack : public Routines {
 public:
  virtual const char* name() const = 0;
  // The largest order up to `wanted` that the library takes.
  virtual int largest_order(Decomposition problem, int wanted) = 0;

  // The LU factorisation of a square matrix. The pivots count from one.
  virtual void factor_lu(Type type, Block a, i64* pivots, i32* info) = 0;
  virtual void solve_lu(Type type, const void* lu, const i64* pivots, Block sides, i32* info) = 0;
  // These two take reals. Cholesky's upper factor replaces `a`, whose lower half is not read.
  virtual void factor_cholesky(Type type, Block a, i32* info) = 0;
  // `a` is not wide.
  virtual void factor_qr(Type type, Block a, void* scales, i32* info) = 0;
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
  // Throws Fault::unsupported if an axis cannot have this extent.
  virtual void require_extent(i64 extent) const = 0;
  // The transform with R's sign, unscaled. `output` may be `input`.
  virtual void transform(const Transform& shape, bool inverse, const void* input, void* output) = 0;
};

// The factors of BLAS's `alpha * product + beta * old`, in any real or complex type: a real one
// reads the first part.
template <class Number>
struct UpdateWeights {
  Number alpha, beta;
};

template <class Number>
UpdateWeights<Number> weights_of(Update update) {
  return {{update == Update::subtract ? -1.0F : 1.0F, 0},
          {update == Update::replace ? 0.0F : 1.0F, 0}};
}

}  // namespace gpuvec
