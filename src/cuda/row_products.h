// Products of a sparse matrix whose rows are short. For them this is faster than cuSPARSE, whose
// product with a matrix also lets an element that is not stored meet an infinite one.
#pragma once

#include <cuda_runtime_api.h>

#include "core/linalg/routines.h"

namespace gpuvec::cuda {

// One thread adds up a whole row, so a long one needs other columns to keep the GPU busy.
bool suits_row_products(const CompressedRows& matrix, int columns);

cudaError_t multiply_rows(CompressedRows matrix, const void* dense, Block product,
                          cudaStream_t stream);

}  // namespace gpuvec::cuda
