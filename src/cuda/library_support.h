// What the wrappers of CUDA's numerical libraries share. They declare the functions that they use,
// because the libraries and their headers are optional parts of a toolkit.
#pragma once

#include <library_types.h>

#include <memory>
#include <string>

#include "config.h"
#include "core/graph/type_info.h"
#include "core/linalg/routines.h"
#include "core/runtime/error.h"
#include "cuda/shared_library.h"
#include "cuda/status.h"

namespace gpuvec::cuda {

using Handle = void*;

// Destroys a library's object, unless the process can no longer use CUDA.
struct Release {
  int (*destroy)(Handle);
  void operator()(Handle handle) const noexcept {
    if (is_usable()) destroy(handle);
  }
};
using OwnedHandle = std::unique_ptr<void, Release>;

template <class Create, class... Arguments>
OwnedHandle create(StatusCheck require, Create make, int (*destroy)(Handle),
                   Arguments... arguments) {
  Handle handle = nullptr;
  require(make(&handle, arguments...));
  return {handle, {destroy}};
}

inline cudaDataType data_type(Type type) {
  if (is_complex_type(type)) return is_single(type) ? CUDA_C_32F : CUDA_C_64F;
  return is_single(type) ? CUDA_R_32F : CUDA_R_64F;
}

// The values of cuBLAS's enumerations, which cuSOLVER uses too.
constexpr int lower_half = 0;
constexpr int upper_half = 1;
constexpr int left_side = 0;

constexpr int operation(Form form) {
  if (form == Form::plain) return 0;
  return form == Form::transposed ? 1 : 2;
}

// The addresses of BLAS's two factors, in a type's precision.
class Scalars {
 public:
  Scalars(Type type, Update update)
      : is_single_(is_single(type)),
        single_(weights_of<c64>(update)),
        wide_(weights_of<c128>(update)) {}

  const void* alpha() const {
    return is_single_ ? static_cast<const void*>(&single_.alpha) : &wide_.alpha;
  }
  const void* beta() const {
    return is_single_ ? static_cast<const void*>(&single_.beta) : &wide_.beta;
  }

 private:
  bool is_single_;
  // The libraries read their complex types with aligned instructions.
  alignas(16) UpdateWeights<c64> single_;
  alignas(16) UpdateWeights<c128> wide_;
};

}  // namespace gpuvec::cuda
