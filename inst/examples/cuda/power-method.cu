// A C++ object that keeps a cuSPARSE matrix and the state of an iteration on the device between
// calls. It finds the largest eigenvalue of a symmetric dgCMatrix `a`:
//
//   gpu_source("power-method.cu")
//   method <- new_power_method(a@p, a@i, a@x, start = gpu_runif(nrow(a)))
//   iterate(method, 100); eigenvector(method)
//   gpu_free(method)    # or leave it to the collector
#include <cublas_v2.h>
#include <cusparse.h>

#include <algorithm>
#include <climits>
#include <gpuvec.hpp>
#include <memory>
#include <stdexcept>
#include <vector>

using gpuvec::Array;
using gpuvec::Buffer;
using gpuvec::check;

namespace {

template <class T>
void copy(T* to, const T* from, std::size_t count) {
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, gpuvec::stream()));
}

// An Array lasts only for the call.
template <class T>
Buffer<T> keep(Array<const T> array) {
  Buffer<T> buffer(array.size());
  copy(buffer.data(), array.data(), buffer.size());
  return buffer;
}

std::vector<int> fetch(Array<const int> array) {
  std::vector<int> values(array.size());
  copy(values.data(), array.data(), values.size());
  check(cudaStreamSynchronize(gpuvec::stream()));
  return values;
}

// cuSPARSE trusts its indices, and a bad one would cost the R session.
void require_sound(const std::vector<int>& starts, const std::vector<int>& rows, int order) {
  const bool sound =
      starts.front() == 0 && std::is_sorted(starts.begin(), starts.end()) &&
      static_cast<std::size_t>(starts.back()) == rows.size() &&
      std::all_of(rows.begin(), rows.end(), [&](int row) { return row >= 0 && row < order; });
  if (!sound) throw std::invalid_argument("`starts` and `rows` do not describe a square matrix.");
}

struct Destroy {
  void operator()(cusparseSpMatDescr_t matrix) const { cusparseDestroySpMat(matrix); }
  void operator()(cusparseDnVecDescr_t vector) const { cusparseDestroyDnVec(vector); }
};
using SparseMatrix = std::unique_ptr<cusparseSpMatDescr, Destroy>;
using DenseVector = std::unique_ptr<cusparseDnVecDescr, Destroy>;

DenseVector describe(const Buffer<double>& values) {
  cusparseDnVecDescr_t vector = nullptr;
  check(cusparseCreateDnVec(&vector, values.size(), values.data(), CUDA_R_64F), "cuSPARSE");
  return DenseVector(vector);
}

}  // namespace

class PowerMethod {
 public:
  PowerMethod(Array<const int> starts, Array<const int> rows, Array<const double> values,
              Array<const double> start)
      : order_(static_cast<int>(start.size())),
        starts_(keep(starts)),
        rows_(keep(rows)),
        values_(keep(values)),
        vector_(keep(start)),
        product_(order_),
        vector_view_(describe(vector_)),
        product_view_(describe(product_)) {
    // A symmetric matrix's columns are its rows.
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, order_, order_, values_.size(), starts_.data(), rows_.data(),
                            values_.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F),
          "cuSPARSE");
    matrix_.reset(matrix);
    std::size_t bytes = 0;
    multiply(cusparseSpMV_bufferSize, &bytes);
    workspace_ = Buffer<char>(bytes + 1);
    normalise();
  }

  // Returns the Rayleigh quotient.
  double step() {
    multiply(cusparseSpMV, workspace_.data());
    double quotient = 0;
    check(cublasDdot(gpuvec::cublas(), order_, vector_.data(), 1, product_.data(), 1, &quotient));
    copy(vector_.data(), product_.data(), order_);
    normalise();
    return quotient;
  }

  Array<double> vector() const {
    const auto result = gpuvec::make_vector<double>(order_);
    copy(result.data(), vector_.data(), order_);
    return result;
  }

 private:
  template <class Routine, class Workspace>
  void multiply(Routine routine, Workspace workspace) const {
    const double one = 1;
    const double zero = 0;
    check(routine(gpuvec::cusparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_.get(),
                  vector_view_.get(), &zero, product_view_.get(), CUDA_R_64F,
                  CUSPARSE_SPMV_CSR_ALG2, workspace),
          "The sparse product");
  }

  void normalise() {
    double norm = 0;
    check(cublasDnrm2(gpuvec::cublas(), order_, vector_.data(), 1, &norm), "cuBLAS");
    if (!(norm > 0)) throw std::runtime_error("The vector is zero or missing.");
    const double scale = 1 / norm;
    check(cublasDscal(gpuvec::cublas(), order_, &scale, vector_.data(), 1), "cuBLAS");
  }

  int order_;
  Buffer<int> starts_, rows_;
  Buffer<double> values_, vector_, product_;
  Buffer<char> workspace_;
  DenseVector vector_view_, product_view_;
  SparseMatrix matrix_;
};

// [[gpuvec::export]]
std::unique_ptr<PowerMethod> new_power_method(Array<const int> starts, Array<const int> rows,
                                              Array<const double> values,
                                              Array<const double> start) {
  if (values.size() == 0 || rows.size() != values.size() || starts.size() != start.size() + 1 ||
      starts.size() > INT_MAX) {
    throw std::invalid_argument("The lengths of the arguments do not match.");
  }
  require_sound(fetch(starts), fetch(rows), static_cast<int>(start.size()));
  return std::make_unique<PowerMethod>(starts, rows, values, start);
}

// Goes on from where the last call stopped, and returns the eigenvalue.
// [[gpuvec::export]]
double iterate(PowerMethod& method, unsigned steps = 1) {
  double value = gpuvec::na<double>();
  for (unsigned step = 0; step < steps; ++step) {
    gpuvec::check_interrupt();
    value = method.step();
  }
  return value;
}

// [[gpuvec::export]]
Array<double> eigenvector(const PowerMethod& method) { return method.vector(); }
