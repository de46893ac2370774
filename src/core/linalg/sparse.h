// A real sparse matrix on the device.
#pragma once

#include <array>
#include <memory>

#include "core/linalg/matrix.h"

namespace gpuvec {

// By columns, as Matrix's dgCMatrix. The positions are integers from zero.
struct CompressedColumns {
  i64 rows, columns;
  NodePtr starts, indices, values;
};

// Whether a product would stay within the arrays.
bool is_well_formed(Engine& engine, const CompressedColumns& parts);

// A library multiplies by rows, and only so gives the same bits each time. The columns are the
// transpose's rows; the matrix's own are a second copy, made when a product first needs them.
class SparseMatrix {
 public:
  explicit SparseMatrix(CompressedColumns parts) { layouts_[1].parts = std::move(parts); }

  const CompressedColumns& parts() const { return layouts_[1].parts; }
  const CompressedColumns& parts_of_transpose(Engine& engine);

  // The matrix, or its transpose, times `dense`, in that one's real or complex type.
  Matrix multiply(Engine& engine, bool transpose, const Matrix& dense);

 private:
  struct Product {
    NodePtr values;
    std::unique_ptr<SparseMultiplier> multiplier;
  };
  struct Layout {
    CompressedColumns parts;
    std::array<Product, 2> products;  // in double precision, and in single
  };

  SparseMultiplier& multiplier(Engine& engine, bool transpose, Type type);

  std::array<Layout, 2> layouts_ = {};  // for products with the matrix, and with its transpose
};

}  // namespace gpuvec
