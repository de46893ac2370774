// cuBLAS, cuSOLVER, cuSPARSE and cuFFT. Each is loaded when it is first asked for, and throws
// Fault::unsupported if it cannot be. They work in `stream`, with workspaces from `memory`.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/linalg/routines.h"
#include "core/runtime/memory.h"

namespace gpuvec::cuda {

std::unique_ptr<Blas> make_blas(cudaStream_t stream, Memory& memory);
std::unique_ptr<Lapack> make_lapack(cudaStream_t stream, Memory& memory);
std::unique_ptr<Fourier> make_fourier(cudaStream_t stream, Memory& memory);
std::unique_ptr<SparseMultiplier> make_sparse_multiplier(cudaStream_t stream, Memory& memory,
                                                         const CompressedRows& matrix);

}  // namespace gpuvec::cuda
