#include "cuda/missing_lines.h"

#include <algorithm>

#include "cuda/kernel_address.h"
#include "ops/missing.h"

namespace gpuvec::cuda {
namespace {

constexpr u32 threads = 256;

__host__ __device__ u32 blocks_for(const Lines& lines) {
  return static_cast<u32>((lines.count + threads - 1) / threads);
}

// The whole block searches its share of the line's source.
__device__ void restore_line(const Lines& lines, i64 line) {
  bool has_na = false;
  for (i64 k = i64{blockIdx.y} * threads + threadIdx.x; k < lines.source_length;
       k += i64{gridDim.y} * threads) {
    const f64 value = lines.source[line * lines.source_gap + k * lines.source_step];
    has_na |= ops::is_na(value) > ops::is_nan(value);
  }
  if (__syncthreads_or(has_na) == 0) return;
  for (i64 k = threadIdx.x; k < lines.product_length; k += threads) {
    lines.product[line * lines.product_gap + k * lines.product_step] = ops::na<f64>();
  }
}

// An NA makes all of its line NaN, so one element tells which lines need a look. Blocks that meet
// write the same value, over a NaN.
__global__ void __launch_bounds__(threads) restore_lines(Lines rows, Lines columns) {
  const bool has_rows = blockIdx.x < blocks_for(rows);
  const Lines lines = has_rows ? rows : columns;
  const i64 first = i64{has_rows ? blockIdx.x : blockIdx.x - blocks_for(rows)} * threads;
  const i64 own = first + threadIdx.x;
  const bool is_suspect =
      own < lines.count &&
      ops::is_na(lines.product[own * lines.product_gap + lines.witness * lines.product_step]) != 0;
  if (__syncthreads_or(is_suspect) == 0) return;
  for (u32 k = 0; k < threads; ++k) {
    if (__syncthreads_or(is_suspect && k == threadIdx.x) != 0) restore_line(lines, first + k);
  }
}

}  // namespace

cudaError_t restore_missing_lines(Lines rows, Lines columns, cudaStream_t stream) {
  const auto shares =
      static_cast<u32>(std::clamp<i64>(rows.source_length / (16 * threads), 1, 1024));
  void* parameters[] = {&rows, &columns};
  return cudaLaunchKernel(address_of(restore_lines),
                          dim3(blocks_for(rows) + blocks_for(columns), shares), threads, parameters,
                          0, stream);
}

}  // namespace gpuvec::cuda
