// Backend::tally() on a GPU. CUB's histogram would take a copy of the bins for each block.
#pragma once

#include <cuda_runtime_api.h>

#include "ops/types.h"

namespace gpuvec::cuda {

// `length` is under 2^32.
cudaError_t tally_codes(const i32* codes, i64 length, i64* counts, i32 bins, cudaStream_t stream);

}  // namespace gpuvec::cuda
