#include <algorithm>
#include <cstddef>
#include <vector>

#include "cuda/library_support.h"
#include "cuda/routines.h"
#include "cuda/triangles.h"

namespace gpuvec::cuda {
namespace {

constexpr StatusCheck require = {"cuSOLVER", 2};
constexpr int invalid_value = 3;
constexpr int not_supported = 9;

using In = const void*;
using Kind = cudaDataType;
using Job = signed char;

Kind real_data_type(Type type) { return is_single(type) ? CUDA_R_32F : CUDA_R_64F; }

// A routine of the generic interface, with the function that sizes its workspaces. Both start with
// these parameters.
template <class... Parameters>
struct Generic {
  Generic(const SharedLibrary& library, const std::string& name)
      : measure(library.find<Measure>((name + "_bufferSize").c_str())),
        run(library.find<Run>(name.c_str())) {}

  using Measure = int(Handle, Handle, Parameters..., std::size_t*, std::size_t*);
  using Run = int(Handle, Handle, Parameters..., void*, std::size_t, void*, std::size_t, int*);
  Measure* measure;
  Run* run;
};

class Cusolver final : public Lapack {
 public:
  Cusolver(cudaStream_t stream, Memory& memory)
      : stream_(stream),
        memory_(memory),
        handle_(create(require, cusolverDnCreate, cusolverDnDestroy)),
        options_(create(require, cusolverDnCreateParams, cusolverDnDestroyParams)) {
    require(cusolverDnSetStream(handle_.get(), stream));
  }

  const char* name() const override { return "This version of cuSOLVER"; }

  // The limits differ between versions, and NVIDIA states none, so the library is asked.
  int largest_order(Decomposition problem, int wanted) override {
    constexpr int surely_taken = 8192;
    if (wanted <= surely_taken || takes(problem, wanted)) return wanted;
    int low = surely_taken;
    for (int high = wanted; high - low > 1;) {
      const int middle = low + (high - low) / 2;
      (takes(problem, middle) ? low : high) = middle;
    }
    return low;
  }

  void factor_lu(Type type, Block a, i64* pivots, i32* info) override {
    const Kind kind = data_type(type);
    Sizes sizes = {};
    require(cusolverDnXgetrf_bufferSize(handle_.get(), options_.get(), a.rows, a.rows, kind, a.data,
                                        a.rows, kind, &sizes.device, &sizes.host));
    run_with(sizes, cusolverDnXgetrf, info, a.rows, a.rows, kind, a.data, a.rows, pivots, kind);
  }

  void solve_lu(Type type, const void* lu, const i64* pivots, Block sides, i32* info) override {
    const Kind kind = data_type(type);
    require(cusolverDnXgetrs(handle_.get(), options_.get(), operation(Form::plain), sides.rows,
                             sides.columns, kind, lu, sides.rows, pivots, kind, sides.data,
                             sides.rows, info));
  }

  // cuSOLVER is twice as fast on the lower half.
  void factor_cholesky(Type type, Block a, i32* info) override {
    const Kind kind = data_type(type);
    check(move_triangle(type, a, Half::lower, stream_), "transposing a triangle");
    run(potrf_, info, lower_half, a.rows, kind, a.data, a.rows, kind);
    check(move_triangle(type, a, Half::upper, stream_), "transposing a triangle");
  }

  void factor_qr(Type type, Block a, void* scales, i32* info) override {
    const Kind kind = data_type(type);
    run(geqrf_, info, a.rows, a.columns, kind, a.data, a.rows, kind, scales, kind);
  }

  void decompose_singular(Type type, Block a, SingularVectors vectors, void* values, void* left,
                          void* right, i32* info) override {
    const Kind kind = data_type(type);
    const auto job = static_cast<Job>(vectors);
    run(gesvd_, info, job, job, a.rows, a.columns, kind, a.data, a.rows, real_data_type(type),
        values, kind, left, a.rows, kind, right, a.columns, kind);
  }

  void decompose_hermitian(Type type, Block a, bool vectors, void* values, i32* info) override {
    const Kind kind = data_type(type);
    run(syevd_, info, vectors ? 1 : 0, lower_half, a.rows, kind, a.data, a.rows,
        real_data_type(type), values, kind);
  }

 private:
  struct Sizes {
    std::size_t device, host;
  };

  bool takes(Decomposition problem, int order) const {
    const Kind kind = data_type(problem.type);
    const Kind real = real_data_type(problem.type);
    const auto job =
        static_cast<Job>(problem.has_vectors ? SingularVectors::thin : SingularVectors::none);
    Sizes sizes = {};
    const int status =
        problem.is_singular
            ? gesvd_.measure(handle_.get(), options_.get(), job, job, order, order, kind, nullptr,
                             order, real, nullptr, kind, nullptr, order, kind, nullptr, order, kind,
                             &sizes.device, &sizes.host)
            : syevd_.measure(handle_.get(), options_.get(), problem.has_vectors ? 1 : 0, lower_half,
                             order, kind, nullptr, order, real, nullptr, kind, &sizes.device,
                             &sizes.host);
    return status != invalid_value && status != not_supported;
  }

  template <class Routine, class... Arguments>
  void run(const Routine& routine, i32* info, Arguments... arguments) {
    Sizes sizes = {};
    require(
        routine.measure(handle_.get(), options_.get(), arguments..., &sizes.device, &sizes.host));
    run_with(sizes, routine.run, info, arguments...);
  }

  template <class Run, class... Arguments>
  void run_with(Sizes sizes, Run run, i32* info, Arguments... arguments) {
    const Buffer on_device = memory_.allocate(std::max<std::size_t>(sizes.device, 1));
    std::vector<std::byte> on_host(sizes.host);
    require(run(handle_.get(), options_.get(), arguments..., on_device.get(), sizes.device,
                on_host.data(), sizes.host, info));
    if (sizes.host > 0) wait_for(stream_);  // The stream may still be using the host's workspace.
  }

  SharedLibrary library = SharedLibrary::of_toolkit(GPUVEC_CUSOLVER_NAME);
  GPUVEC_IMPORT(cusolverDnCreate, Handle*);
  GPUVEC_IMPORT(cusolverDnDestroy, Handle);
  GPUVEC_IMPORT(cusolverDnCreateParams, Handle*);
  GPUVEC_IMPORT(cusolverDnDestroyParams, Handle);
  GPUVEC_IMPORT(cusolverDnSetStream, Handle, cudaStream_t);
  GPUVEC_IMPORT(cusolverDnXgetrf_bufferSize, Handle, Handle, i64, i64, Kind, In, i64, Kind,
                std::size_t*, std::size_t*);
  GPUVEC_IMPORT(cusolverDnXgetrf, Handle, Handle, i64, i64, Kind, void*, i64, i64*, Kind, void*,
                std::size_t, void*, std::size_t, int*);
  GPUVEC_IMPORT(cusolverDnXgetrs, Handle, Handle, int, i64, i64, Kind, In, i64, const i64*, Kind,
                void*, i64, int*);
  Generic<int, i64, Kind, void*, i64, Kind> potrf_{library, "cusolverDnXpotrf"};
  Generic<i64, i64, Kind, void*, i64, Kind, void*, Kind> geqrf_{library, "cusolverDnXgeqrf"};
  Generic<Job, Job, i64, i64, Kind, void*, i64, Kind, void*, Kind, void*, i64, Kind, void*, i64,
          Kind>
      gesvd_{library, "cusolverDnXgesvd"};
  Generic<int, int, i64, Kind, void*, i64, Kind, void*, Kind> syevd_{library, "cusolverDnXsyevd"};

  cudaStream_t stream_;
  Memory& memory_;
  OwnedHandle handle_, options_;
};

}  // namespace

std::unique_ptr<Lapack> make_lapack(cudaStream_t stream, Memory& memory) {
  return std::make_unique<Cusolver>(stream, memory);
}

}  // namespace gpuvec::cuda
