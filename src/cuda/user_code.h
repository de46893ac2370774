// Runs users' kernels, and lends their host code the libraries.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/runtime/user_code.h"

namespace gpuvec::cuda {

std::unique_ptr<UserCode> make_user_code(int architecture, cudaStream_t stream);

}  // namespace gpuvec::cuda
