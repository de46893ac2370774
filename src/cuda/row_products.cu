// CSR-Stream: Greathouse and Daga, "Efficient sparse matrix-vector multiplication on GPUs using the
// CSR storage format" (2014).
#include <algorithm>

#include "cuda/kernel_address.h"
#include "cuda/row_products.h"

namespace gpuvec::cuda {
namespace {

constexpr u32 threads = 256;
constexpr u32 entries_of_thread = 5;
constexpr u32 chunk = threads * entries_of_thread;

// The threads read a chunk of the block's entries side by side. The matrix is read once, so it is
// kept from pushing the dense column out of the cache.
template <class T>
__device__ void multiply_chunk(const CompressedRows& matrix, const T* column, u32 first, u32 end,
                               T* terms) {
  i32 indices[entries_of_thread];
  T values[entries_of_thread];
#pragma unroll
  for (u32 k = 0; k < entries_of_thread; ++k) {
    const u32 entry = first + k * threads + threadIdx.x;
    indices[k] = entry < end ? __ldcs(matrix.indices + entry) : -1;
    values[k] = entry < end ? __ldcs(static_cast<const T*>(matrix.values) + entry) : 0;
  }
#pragma unroll
  for (u32 k = 0; k < entries_of_thread; ++k) {
    values[k] *= indices[k] >= 0 ? __ldg(column + indices[k]) : 0;
  }
#pragma unroll
  for (u32 k = 0; k < entries_of_thread; ++k) terms[k * threads + threadIdx.x] = values[k];
}

// Each row is added in the order of its entries, as on the CPU.
template <class T>
__global__ void __launch_bounds__(threads)
    multiply_block(CompressedRows matrix, const T* dense, Block product, u32 rows_of_block) {
  __shared__ T terms[chunk];
  const u32 first_row = blockIdx.x * rows_of_block;
  const u32 end_row = min(first_row + rows_of_block, static_cast<u32>(matrix.rows));
  const u32 row = first_row + threadIdx.x;
  const u32 block_begin = matrix.starts[first_row];
  const u32 block_end = matrix.starts[end_row];
  const u32 row_begin = matrix.starts[min(row, end_row)];
  const u32 row_end = matrix.starts[min(row + 1, end_row)];
  for (i64 column = blockIdx.y; column < product.columns; column += gridDim.y) {
    T total = 0;
    for (u32 first = block_begin; first < block_end; first += chunk) {
      multiply_chunk(matrix, dense + column * matrix.columns, first, block_end, terms);
      __syncthreads();
      for (u32 entry = max(row_begin, first); entry < min(row_end, first + chunk); ++entry) {
        total += terms[entry - first];
      }
      __syncthreads();
    }
    if (row < end_row) static_cast<T*>(product.data)[column * product.rows + row] = total;
  }
}

}  // namespace

bool suits_row_products(const CompressedRows& matrix, int columns) {
  return matrix.longest_row <= i64{128} * columns;
}

cudaError_t multiply_rows(CompressedRows matrix, const void* dense, Block product,
                          cudaStream_t stream) {
  constexpr int most_columns_at_once = 65535;
  auto rows_of_block =
      static_cast<u32>(std::clamp<i64>(i64{chunk} * matrix.rows / matrix.entries, 1, threads));
  const dim3 blocks = {(matrix.rows + rows_of_block - 1) / rows_of_block,
                       static_cast<u32>(std::min(product.columns, most_columns_at_once))};
  void* parameters[] = {&matrix, &dense, &product, &rows_of_block};
  const void* kernel =
      matrix.type == Type::f32 ? address_of(multiply_block<f32>) : address_of(multiply_block<f64>);
  return cudaLaunchKernel(kernel, blocks, threads, parameters, 0, stream);
}

}  // namespace gpuvec::cuda
