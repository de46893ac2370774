#include "cuda/triangles.h"

#include "cuda/kernel_address.h"

namespace gpuvec::cuda {
namespace {

constexpr u32 side = 32;
constexpr u32 columns_at_once = 8;

// A block passes one tile through shared memory, so that it reads and writes along columns.
template <class T>
__global__ void move_tiles(T* square, u32 order, bool upwards) {
  __shared__ T tile[side][side + 1];
  if (upwards ? blockIdx.x < blockIdx.y : blockIdx.x > blockIdx.y) return;
  const u32 first_row = blockIdx.x * side;
  const u32 first_column = blockIdx.y * side;
  // The place of an element of the triangle that moves, or of its mirror image; otherwise null.
  const auto place_of = [&](u32 down, u32 across, bool mirrored) -> T* {
    const u64 row = first_row + down;
    const u64 column = first_column + across;
    if (row >= order || column >= order || (upwards ? row <= column : row >= column))
      return nullptr;
    return square + (mirrored ? row * order + column : column * order + row);
  };
#pragma unroll
  for (u32 step = 0; step < side; step += columns_at_once) {
    const u32 k = step + threadIdx.y;
    if (const T* from = place_of(threadIdx.x, k, false)) tile[k][threadIdx.x] = *from;
  }
  __syncthreads();
#pragma unroll
  for (u32 step = 0; step < side; step += columns_at_once) {
    const u32 k = step + threadIdx.y;
    if (T* from = place_of(threadIdx.x, k, false)) *from = 0;
    if (T* to = place_of(k, threadIdx.x, true)) *to = tile[threadIdx.x][k];
  }
}

template <class T>
cudaError_t start(Block square, bool upwards, cudaStream_t stream) {
  auto order = static_cast<u32>(square.rows);
  const u32 tiles = (order + side - 1) / side;
  void* parameters[] = {&square.data, &order, &upwards};
  return cudaLaunchKernel(address_of(move_tiles<T>), dim3(tiles, tiles),
                          dim3(side, columns_at_once), parameters, 0, stream);
}

}  // namespace

cudaError_t move_triangle(Type type, Block square, Half half, cudaStream_t stream) {
  return (type == Type::f32 ? start<f32> : start<f64>)(square, half == Half::upper, stream);
}

}  // namespace gpuvec::cuda
