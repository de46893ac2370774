// Transposes half of a square matrix in place.
#pragma once

#include <cuda_runtime_api.h>

#include "core/linalg/routines.h"

namespace gpuvec::cuda {

enum class Half : bool { lower, upper };

// Moves the other triangle of the reals in `square` to `half`, and leaves zeros where it was.
cudaError_t move_triangle(Type type, Block square, Half half, cudaStream_t stream);

}  // namespace gpuvec::cuda
