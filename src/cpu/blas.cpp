#include <algorithm>

#include "core/graph/type_info.h"
#include "core/linalg/lines.h"
#include "cpu/fortran.h"
#include "cpu/routines.h"
#include "ops/missing.h"

namespace gpuvec::cpu {
namespace {

bool is_all_finite(Type type, Block block) {
  const i64 parts = is_complex_type(type) ? 2 : 1;
  for (i64 column = 0; column < block.columns; ++column) {
    const f64* first = static_cast<const f64*>(block.data) + column * block.stride * parts;
    if (!std::all_of(first, first + block.rows * parts, ops::is_finite<f64>)) return false;
  }
  return true;
}

void restore_missing_in(const Lines& lines) {
  for (i64 line = 0; line < lines.count; ++line) {
    f64* product = lines.product + line * lines.product_gap;
    if (ops::is_na(product[lines.witness * lines.product_step]) == 0) continue;
    bool has_na = false;
    for (i64 k = 0; k < lines.source_length && !has_na; ++k) {
      const f64 value = lines.source[line * lines.source_gap + k * lines.source_step];
      has_na = ops::is_na(value) > ops::is_nan(value);
    }
    for (i64 k = 0; has_na && k < lines.product_length; ++k)
      product[k * lines.product_step] = ops::na<f64>();
  }
}

class BlasOfR final : public Blas {
 public:
  void multiply(Type type, Factor a, Factor b, Block product, Update update) override {
    const auto [alpha, beta] = weights_of<c128>(update);
    call_for(type, F77_NAME(dgemm), F77_NAME(zgemm), a.form, b.form, a.height(), b.width(),
             a.width(), alpha, a.stored.data, a.stored.stride, b.stored.data, b.stored.stride, beta,
             product.data, product.stride, 1, 1);
  }

  void multiply_vector(Type type, Factor a, const void* vector, void* product,
                       Update update) override {
    const auto [alpha, beta] = weights_of<c128>(update);
    const auto [data, rows, columns, stride] = a.stored;
    call_for(type, F77_NAME(dgemv), F77_NAME(zgemv), a.form, rows, columns, alpha, data, stride,
             vector, 1, beta, product, 1, 1);
  }

  void multiply_by_transpose(Type type, Factor a, Block product, Update update) override {
    // Some BLAS skip zeros there, and so would miss that 0 * Inf is NaN.
    if (!is_all_finite(type, a.stored)) return multiply(type, a, a.transposed(), product, update);
    const auto [alpha, beta] = weights_of<c128>(update);
    call_for(type, F77_NAME(dsyrk), F77_NAME(zsyrk), 'U', a.form, a.height(), a.width(), alpha,
             a.stored.data, a.stored.stride, beta, product.data, product.stride, 1, 1);
  }

  void restore_missing(Factor a, Factor b, Block product) override {
    restore_missing_in(rows_in(a, product));
    restore_missing_in(columns_in(b, product));
  }

  void solve_triangular(Type type, Triangle a, Block sides) override {
    const char half = a.upper ? 'U' : 'L';
    const char diagonal = a.unit_diagonal ? 'U' : 'N';
    const auto [square, form] = a.square;
    if (sides.columns == 1) {
      call_for(type, F77_NAME(dtrsv), F77_NAME(ztrsv), half, form, diagonal, sides.rows,
               square.data, square.stride, sides.data, 1, 1, 1, 1);
    } else {
      call_for(type, F77_NAME(dtrsm), F77_NAME(ztrsm), 'L', half, form, diagonal, sides.rows,
               sides.columns, c128{1, 0}, square.data, square.stride, sides.data, sides.stride, 1,
               1, 1, 1);
    }
  }
};

}  // namespace

std::unique_ptr<Blas> make_blas() { return std::make_unique<BlasOfR>(); }

}  // namespace gpuvec::cpu
