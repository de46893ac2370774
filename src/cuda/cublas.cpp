#include <algorithm>
#include <string>

#include "cuda/library_support.h"
#include "cuda/missing_lines.h"
#include "cuda/routines.h"

namespace gpuvec::cuda {
namespace {

constexpr StatusCheck require = {"cuBLAS", 3};

// NVIDIA advises the first for Hopper's matrix products, and the second for other cards.
constexpr std::size_t matrix_workspace = std::size_t{32} << 20;
constexpr std::size_t vector_workspace = std::size_t{4} << 20;

// A smaller symmetric product has too few tiles to fill the GPU, where gemm can divide the inner
// extent instead.
constexpr int least_order_for_syrk = 2048;

using In = const void*;

class Cublas final : public Blas {
 public:
  Cublas(cudaStream_t stream, Memory& memory)
      : stream_(stream),
        memory_(memory),
        handle_(create(require, cublasCreate_v2, cublasDestroy_v2)) {
    require(cublasSetStream_v2(handle_.get(), stream));
  }

  void multiply(Type type, Factor a, Factor b, Block product, Update update) override {
    const Scalars scalars(type, update);
    run(matrix_workspace, gemm_, type, operation(a.form), operation(b.form), a.height(), b.width(),
        a.width(), scalars.alpha(), a.stored.data, a.stored.stride, b.stored.data, b.stored.stride,
        scalars.beta(), product.data, product.stride);
  }

  void multiply_vector(Type type, Factor a, const void* vector, void* product,
                       Update update) override {
    const Scalars scalars(type, update);
    const auto [data, rows, columns, stride] = a.stored;
    run(vector_workspace, gemv_, type, operation(a.form), rows, columns, scalars.alpha(), data,
        stride, vector, 1, scalars.beta(), product, 1);
  }

  void multiply_by_transpose(Type type, Factor a, Block product, Update update) override {
    if (a.height() < least_order_for_syrk)
      return multiply(type, a, a.transposed(), product, update);
    const Scalars scalars(type, update);
    run(matrix_workspace, syrk_, type, upper_half, operation(a.form), a.height(), a.width(),
        scalars.alpha(), a.stored.data, a.stored.stride, scalars.beta(), product.data,
        product.stride);
  }

  void restore_missing(Factor a, Factor b, Block product) override {
    check(restore_missing_lines(rows_in(a, product), columns_in(b, product), stream_),
          "checking a product for NA");
  }

  void solve_triangular(Type type, Triangle a, Block sides) override {
    const int half = a.upper ? upper_half : lower_half;
    const int diagonal = a.unit_diagonal ? 1 : 0;
    const auto [square, form] = a.square;
    if (sides.columns == 1) {
      run(vector_workspace, trsv_, type, half, operation(form), diagonal, sides.rows, square.data,
          square.stride, sides.data, 1);
    } else {
      run(matrix_workspace, trsm_, type, left_side, half, operation(form), diagonal, sides.rows,
          sides.columns, Scalars(type, Update::replace).alpha(), square.data, square.stride,
          sides.data, sides.stride);
    }
  }

 private:
  // One routine in its four types.
  template <class... Parameters>
  struct Family {
    using Function = int(Handle, Parameters...);
    Family(const SharedLibrary& library, const std::string& name) {
      for (std::size_t k = 0; k < members.size(); ++k) {
        members[k] = library.find<Function>(("cublas" + ("SDCZ"[k] + name) + "_v2").c_str());
      }
    }
    Function* of(Type type) const {
      return members[(is_complex_type(type) ? 2 : 0) + (is_single(type) ? 0 : 1)];
    }
    std::array<Function*, 4> members = {};
  };

  // The pool frees in the stream's order, so the workspace lasts as long as the routine runs.
  template <class Routine, class... Arguments>
  void run(std::size_t wanted, const Routine& routine, Type type, Arguments... arguments) {
    const std::size_t bytes = std::min(wanted, memory_.limit() / 16);
    const Buffer workspace = memory_.allocate(bytes);
    require(cublasSetWorkspace_v2(handle_.get(), workspace.get(), bytes));
    require(routine.of(type)(handle_.get(), arguments...));
  }

  SharedLibrary library = SharedLibrary::of_toolkit(GPUVEC_CUBLAS_NAME);
  GPUVEC_IMPORT(cublasCreate_v2, Handle*);
  GPUVEC_IMPORT(cublasDestroy_v2, Handle);
  GPUVEC_IMPORT(cublasSetStream_v2, Handle, cudaStream_t);
  GPUVEC_IMPORT(cublasSetWorkspace_v2, Handle, void*, std::size_t);
  Family<int, int, int, int, int, In, In, int, In, int, In, void*, int> gemm_{library, "gemm"};
  Family<int, int, int, In, In, int, In, int, In, void*, int> gemv_{library, "gemv"};
  Family<int, int, int, int, In, In, int, In, void*, int> syrk_{library, "syrk"};
  Family<int, int, int, int, int, int, In, In, int, void*, int> trsm_{library, "trsm"};
  Family<int, int, int, int, In, int, void*, int> trsv_{library, "trsv"};

  cudaStream_t stream_;
  Memory& memory_;
  OwnedHandle handle_;
};

}  // namespace

// A new handle uses neither TF32 nor emulation, and its results repeat.
std::unique_ptr<Blas> make_blas(cudaStream_t stream, Memory& memory) {
  return std::make_unique<Cublas>(stream, memory);
}

}  // namespace gpuvec::cuda
