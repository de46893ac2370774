#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "cuda/copy.h"
#include "cuda/library_support.h"
#include "cuda/routines.h"
#include "cuda/row_products.h"

namespace gpuvec::cuda {
namespace {

constexpr StatusCheck require = {"cuSPARSE", 2};

constexpr int index_32 = 2;
constexpr int from_zero = 0;
constexpr int untransposed = 0;
// CUSPARSE_SPMV_CSR_ALG2, whose results repeat.
constexpr int vector_algorithm = 3;

using In = const void*;
using Kind = cudaDataType;

struct Api {
  explicit Api(cudaStream_t stream) : handle(create(require, cusparseCreate, cusparseDestroy)) {
    require(cusparseSetStream(handle.get(), stream));
  }

  SharedLibrary library = SharedLibrary::of_toolkit(GPUVEC_CUSPARSE_NAME);
  GPUVEC_IMPORT(cusparseCreate, Handle*);
  GPUVEC_IMPORT(cusparseDestroy, Handle);
  GPUVEC_IMPORT(cusparseSetStream, Handle, cudaStream_t);
  GPUVEC_IMPORT(cusparseCreateCsr, Handle*, i64, i64, i64, In, In, In, int, int, int, Kind);
  GPUVEC_IMPORT(cusparseDestroySpMat, Handle);
  GPUVEC_IMPORT(cusparseCreateDnVec, Handle*, i64, In, Kind);
  GPUVEC_IMPORT(cusparseDestroyDnVec, Handle);
  GPUVEC_IMPORT(cusparseDnVecSetValues, Handle, In);
  GPUVEC_IMPORT(cusparseSpMV_bufferSize, Handle, int, In, Handle, Handle, In, Handle, Kind, int,
                std::size_t*);
  GPUVEC_IMPORT(cusparseSpMV, Handle, int, In, Handle, Handle, In, Handle, Kind, int, void*);
  // From CUDA 12.4. It divides the rows among blocks once, and not at every product.
  decltype(cusparseSpMV) cusparseSpMV_preprocess =
      library.find_optional<std::remove_pointer_t<decltype(cusparseSpMV)>>(
          "cusparseSpMV_preprocess");
  OwnedHandle handle;
};

// A process has one stream.
const Api& api_for(cudaStream_t stream) {
  static const auto* const loaded = new Api(stream);
  return *loaded;
}

// cuSPARSE may tie a matrix's descriptor to the workspace that it was first used with, so the two
// live and die together.
class VectorPlan {
 public:
  VectorPlan(const Api& api, Memory& memory, const CompressedRows& matrix, const void* input,
             void* output)
      : api_(api),
        type_(matrix.type),
        matrix_(create(require, api.cusparseCreateCsr, api.cusparseDestroySpMat, matrix.rows,
                       matrix.columns, matrix.entries, matrix.starts, matrix.indices, matrix.values,
                       index_32, index_32, from_zero, data_type(type_))),
        input_(describe(input, matrix.columns)),
        output_(describe(output, matrix.rows)) {
    std::size_t bytes = 0;
    call(api.cusparseSpMV_bufferSize, &bytes);
    workspace_ = memory.allocate(std::max<std::size_t>(bytes, 1));
    if (api.cusparseSpMV_preprocess != nullptr) call(api.cusparseSpMV_preprocess, workspace_.get());
  }

  void run(const void* input, void* output) const {
    require(api_.cusparseDnVecSetValues(input_.get(), input));
    require(api_.cusparseDnVecSetValues(output_.get(), output));
    call(api_.cusparseSpMV, workspace_.get());
  }

 private:
  OwnedHandle describe(const void* vector, int length) const {
    return create(require, api_.cusparseCreateDnVec, api_.cusparseDestroyDnVec, length, vector,
                  data_type(type_));
  }

  template <class Routine, class Last>
  void call(Routine routine, Last last) const {
    const Scalars scalars(type_, Update::replace);
    require(routine(api_.handle.get(), untransposed, scalars.alpha(), matrix_.get(), input_.get(),
                    scalars.beta(), output_.get(), data_type(type_), vector_algorithm, last));
  }

  const Api& api_;
  Type type_;
  OwnedHandle matrix_, input_, output_;
  Buffer workspace_;
};

class Multiplier final : public SparseMultiplier {
 public:
  Multiplier(cudaStream_t stream, Memory& memory, const CompressedRows& matrix)
      : stream_(stream), memory_(memory), matrix_(matrix) {}

  void multiply(const void* dense, Block product) override {
    if (suits_row_products(matrix_, product.columns)) {
      return check(multiply_rows(matrix_, dense, product, stream_), "launching a sparse product");
    }
    for (i64 column = 0; column < product.columns; ++column) {
      multiply_column(
          static_cast<const char*>(dense) + bytes_of(matrix_.type, column * matrix_.columns),
          static_cast<char*>(product.data) + bytes_of(matrix_.type, column * product.stride));
    }
  }

 private:
  // CUDA 12's kernels assume that both vectors are aligned to 16 bytes, as only some columns are.
  void multiply_column(const void* input, void* output) {
    const auto stand_in_for = [&](const void* vector, int length) {
      const bool is_aligned = reinterpret_cast<std::uintptr_t>(vector) % 16 == 0;
      return is_aligned ? nullptr : memory_.allocate(bytes_of(matrix_.type, length));
    };
    const auto copy = [&](void* to, const void* from, int length) {
      check(copy_on_device({to, from, bytes_of(matrix_.type, length)}, stream_),
            "copying a column");
    };
    const Buffer own_input = stand_in_for(input, matrix_.columns);
    const Buffer own_output = stand_in_for(output, matrix_.rows);
    if (own_input) copy(own_input.get(), input, matrix_.columns);
    const void* from = own_input ? own_input.get() : input;
    void* to = own_output ? own_output.get() : output;
    if (!plan_) plan_.emplace(api_for(stream_), memory_, matrix_, from, to);
    plan_->run(from, to);
    if (own_output) copy(output, to, matrix_.rows);
  }

  cudaStream_t stream_;
  Memory& memory_;
  CompressedRows matrix_;
  std::optional<VectorPlan> plan_;
};

}  // namespace

std::unique_ptr<SparseMultiplier> make_sparse_multiplier(cudaStream_t stream, Memory& memory,
                                                         const CompressedRows& matrix) {
  return std::make_unique<Multiplier>(stream, memory, matrix);
}

}  // namespace gpuvec::cuda
