// Copies on the device. For a short one, the host's time is all the cost, and a kernel takes less.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace gpuvec::cuda {

// Of whole elements.
cudaError_t copy_on_device(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

}  // namespace gpuvec::cuda
