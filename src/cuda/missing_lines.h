// Blas::restore_missing() on a GPU, where finding out whether it is needed would cost a wait.
#pragma once

#include <cuda_runtime_api.h>

#include "core/linalg/lines.h"

namespace gpuvec::cuda {

cudaError_t restore_missing_lines(Lines rows, Lines columns, cudaStream_t stream);

}  // namespace gpuvec::cuda
