#include "cuda/kernel_address.h"
#include "cuda/twisters.h"

namespace gpuvec::cuda {
namespace {

constexpr u32 words = ops::twister_words;
// So many new words depend on old ones alone.
constexpr u32 lanes = words - ops::twister_lag;
constexpr u32 run_threads = 256;

// A lane's later words need only its own earlier ones, so a twist needs no barrier within it.
template <class Write>
__device__ void twist(const u32* state, u32 lane, Write write) {
  if (lane >= lanes) return;
  u32 lagged = state[lane + ops::twister_lag];
#pragma unroll
  for (u32 step = 0; step < words; step += lanes) {
    const u32 k = lane + step;
    if (k >= words) break;
    const u32 next =
        k + 1 < words ? state[k + 1] : ops::twisted(state[0], state[1], state[ops::twister_lag]);
    lagged = ops::twisted(state[k], next, lagged);
    write(k, lagged);
  }
}

__global__ void __launch_bounds__(run_threads)
    run_segments(const u32* states, i64 twists_each, i64 twists, u32* output) {
  __shared__ u32 both[2][words];
  for (u32 k = threadIdx.x; k < words; k += run_threads)
    both[0][k] = states[blockIdx.x * words + k];
  const i64 first = blockIdx.x * twists_each;
  const auto count = static_cast<u32>(twists - first < twists_each ? twists - first : twists_each);
  output += first * words;
  for (u32 made = 0; made < count; ++made, output += words) {
    __syncthreads();
    u32* next = both[~made & 1];
    twist(both[made & 1], threadIdx.x, [&](u32 k, u32 word) { output[k] = next[k] = word; });
  }
}

// Each thread sums one word of the new state. Where the states are few, several blocks share the
// polynomial's rows. Their sums are exclusive ors, so the order of the atomics does not matter.
__global__ void __launch_bounds__(words)
    jump_states(const u32* states, JumpPolynomial polynomial, u32* later) {
  __shared__ u32 window[2 * words];
  const u32 k = threadIdx.x;
  const u32 rows_each = JumpPolynomial::rows / gridDim.y;
  const u32 first_row = blockIdx.y * rows_each;
  u32 own = states[blockIdx.x * words + k];
  u32 sum = 0;
  for (u32 row = 0; row < first_row + rows_each; ++row) {
    window[k] = own;
    __syncthreads();
    twist(window, k, [&](u32 place, u32 word) { window[words + place] = word; });
    __syncthreads();
    for (u32 part = 0; row >= first_row && part < JumpPolynomial::row_words; ++part) {
      const u32 bits = polynomial.bits[row][part];
#pragma unroll
      for (u32 bit = 0; bit < 32; ++bit) {
        if ((bits >> bit & 1) != 0) sum ^= window[k + 32 * part + bit];
      }
    }
    own = window[words + k];
    __syncthreads();
  }
  atomicXor(&later[blockIdx.x * words + k], sum);
}

}  // namespace

cudaError_t jump_twisters(const u32* states, i64 count, const JumpPolynomial& polynomial,
                          u32* later, cudaStream_t stream) {
  const cudaError_t cleared = cudaMemsetAsync(later, 0, count * words * sizeof(u32), stream);
  if (cleared != cudaSuccess) return cleared;
  u32 shares = JumpPolynomial::rows;
  while (shares > 1 && shares * count > 256) shares /= 2;
  void* parameters[] = {&states, const_cast<JumpPolynomial*>(&polynomial), &later};
  return cudaLaunchKernel(address_of(jump_states), dim3(static_cast<u32>(count), shares), words,
                          parameters, 0, stream);
}

cudaError_t run_twisters(const u32* states, i64 twists_each, i64 twists, u32* output,
                         cudaStream_t stream) {
  const auto segments = static_cast<u32>((twists + twists_each - 1) / twists_each);
  void* parameters[] = {&states, &twists_each, &twists, &output};
  return cudaLaunchKernel(address_of(run_segments), segments, run_threads, parameters, 0, stream);
}

}  // namespace gpuvec::cuda
