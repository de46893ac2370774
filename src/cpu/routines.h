// The CPU's numerical routines: R's own BLAS and LAPACK, which have no single precision.
#pragma once

#include <memory>

#include "core/linalg/routines.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec::cpu {

std::unique_ptr<Blas> make_blas();
std::unique_ptr<Lapack> make_lapack();
std::unique_ptr<SparseMultiplier> make_sparse_multiplier(ThreadPool& threads,
                                                         const CompressedRows& matrix);

}  // namespace gpuvec::cpu
