// The Mersenne Twister's two kernels. core/runtime/twisters.h says what each does.
#pragma once

#include <cuda_runtime_api.h>

#include "core/runtime/twisters.h"

namespace gpuvec::cuda {

cudaError_t jump_twisters(const u32* states, i64 count, const JumpPolynomial& polynomial,
                          u32* later, cudaStream_t stream);

cudaError_t run_twisters(const u32* states, i64 twists_each, i64 twists, u32* words,
                         cudaStream_t stream);

}  // namespace gpuvec::cuda
