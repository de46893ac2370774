// The precompiled kernels, which run any program with no pause to compile.
#pragma once

#include <cuda_runtime_api.h>

#include "core/program.h"
#include "cuda/launch.h"
#include "ops/reducers.h"

namespace gpuvec::cuda {

// Fails if this build holds no code that the current device can run.
cudaError_t find_interpreter();

cudaError_t interpret_map(const Program& program, const Launch& launch, cudaStream_t stream);
cudaError_t interpret_reduction(const Program& program, Reduction reduction, const Launch& launch,
                                unsigned blocks, cudaStream_t stream);

}  // namespace gpuvec::cuda
