// Backend::find_neighbours() and Backend::merge_clusters() on a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include "ops/linkage.h"

namespace gpuvec::cuda {

cudaError_t launch_neighbours(ops::Clustering all, cudaStream_t stream);
cudaError_t launch_merges(ops::Clustering all, i64 budget, cudaStream_t stream);

}  // namespace gpuvec::cuda
