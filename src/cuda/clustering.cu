#include "cuda/clustering.h"

#include <algorithm>

#include "cuda/kernel_address.h"

namespace gpuvec::cuda {
namespace {

constexpr int threads = 1024;
constexpr int lanes = 32;

struct BlockTeam {
  static constexpr i32 size = threads;
  i32 rank;

  __device__ static void sync() { __syncthreads(); }

  __device__ static ops::Neighbour least_in_warp(ops::Neighbour best) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      const ops::Neighbour other = {__shfl_xor_sync(~0U, best.gap, distance),
                                    __shfl_xor_sync(~0U, best.index, distance)};
      if (other.beats(best)) best = other;
    }
    return best;
  }

  __device__ ops::Neighbour least(ops::Neighbour best) const {
    __shared__ ops::Neighbour of_warps[threads / lanes + 1];
    best = least_in_warp(best);
    if (rank % lanes == 0) of_warps[rank / lanes] = best;
    sync();
    if (rank < lanes) best = least_in_warp(of_warps[rank]);
    if (rank == 0) of_warps[lanes] = best;
    sync();
    return of_warps[lanes];
  }
};

__global__ void __launch_bounds__(threads) neighbours_kernel(const ops::Clustering all) {
  BlockTeam team = {static_cast<i32>(threadIdx.x)};
  for (i32 cluster = blockIdx.x; cluster < all.size; cluster += gridDim.x)
    ops::find_neighbour(team, all, cluster);
}

// Each merge needs the last, and one block passes that on sooner than launches or a grid would.
__global__ void __launch_bounds__(threads) merges_kernel(const ops::Clustering all, i64 budget) {
  BlockTeam team = {static_cast<i32>(threadIdx.x)};
  ops::merge_clusters(team, all, budget);
}

}  // namespace

cudaError_t launch_neighbours(ops::Clustering all, cudaStream_t stream) {
  void* parameters[] = {&all};
  return cudaLaunchKernel(address_of(neighbours_kernel), std::min(all.size, 1024), threads,
                          parameters, 0, stream);
}

cudaError_t launch_merges(ops::Clustering all, i64 budget, cudaStream_t stream) {
  void* parameters[] = {&all, &budget};
  return cudaLaunchKernel(address_of(merges_kernel), 1, threads, parameters, 0, stream);
}

}  // namespace gpuvec::cuda
