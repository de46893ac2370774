#include "cpu/fortran.h"
#include "cpu/routines.h"

namespace gpuvec::cpu {
namespace {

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
    const auto [alpha, beta] = weights_of<c128>(update);
    call_for(type, F77_NAME(dsyrk), F77_NAME(zsyrk), 'U', a.form, a.height(), a.width(), alpha,
             a.stored.data, a.stored.stride, beta, product.data, product.stride, 1, 1);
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
