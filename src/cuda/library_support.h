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

// Each library has its own status for a failed allocation. To all, 0 is success.
struct StatusCheck {
  const char* library;
  int allocation_failed;

  void operator()(int status) const {
    if (status == 0) return;
    const std::string name = library;
    // The cause may be a fault that an earlier kernel left behind.
    check(cudaDeviceSynchronize(), ("calling " + name).c_str());
    cudaGetLastError();
    if (status == allocation_failed)
      throw Error(Fault::out_of_memory, name + " ran out of memory.");
    throw Error(Fault::cuda_error, name + " failed with status " + std::to_string(status) + ".");
  }
};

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

inline int operation(Form form) {
  if (form == Form::plain) return 0;
  return form == Form::transposed ? 1 : 2;
}

// These serve for real types too, which read the first part.
inline const void* one(Type type) {
  static constexpr c64 single = {1, 0};
  static constexpr c128 wide = {1, 0};
  return is_single(type) ? static_cast<const void*>(&single) : &wide;
}
inline constexpr c128 zero = {0, 0};

}  // namespace gpuvec::cuda
