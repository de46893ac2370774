#include "cuda/tally.h"

#include <algorithm>

#include "cuda/kernel_address.h"

namespace gpuvec::cuda {
namespace {

constexpr u32 threads = 512;
constexpr u32 near_bins = 4096;

// A block counts the first bins in shared memory, as few bins make many threads meet. Whole numbers
// add up alike in any order.
__global__ void __launch_bounds__(threads)
    tally_kernel(const i32* codes, i64 length, unsigned long long* counts, u32 bins) {
  __shared__ u32 near[near_bins];
  const u32 near_end = min(bins, near_bins);
  for (u32 bin = threadIdx.x; bin < near_end; bin += threads) near[bin] = 0;
  __syncthreads();
  for (i64 k = i64{blockIdx.x} * threads + threadIdx.x; k < length; k += i64{gridDim.x} * threads) {
    const u32 bin = static_cast<u32>(codes[k]) - 1;
    if (bin < near_end) {
      atomicAdd(near + bin, 1U);
    } else if (bin < bins) {
      atomicAdd(counts + bin, 1ULL);
    }
  }
  __syncthreads();
  for (u32 bin = threadIdx.x; bin < near_end; bin += threads) {
    if (near[bin] != 0) atomicAdd(counts + bin, static_cast<unsigned long long>(near[bin]));
  }
}

}  // namespace

cudaError_t tally_codes(const i32* codes, i64 length, i64* counts, i32 bins, cudaStream_t stream) {
  const auto blocks = static_cast<u32>(std::clamp<i64>(length / (8 * threads), 1, 1024));
  void* parameters[] = {&codes, &length, &counts, &bins};
  return cudaLaunchKernel(address_of(tally_kernel), blocks, threads, parameters, 0, stream);
}

}  // namespace gpuvec::cuda
