// The loops around an expression. The precompiled interpreter and NVRTC's kernels both use them,
// so both reduce in one order and give the same bits.
//
// A Body supplies:
//   Result                        the type of an element
//   element(position, warned)     one element
//   batch                         how many pairs to load before computing any; 0 for none of:
//   Inputs, load_pair(position, first, second), compute(inputs, position, warned)
#pragma once

#include "cuda/launch.h"
#include "ops/reducers.h"

namespace gpuvec::cuda {

template <class T>
struct alignas(sizeof(T) < 8 ? 2 * sizeof(T) : 16) Pair {
  T first, second;
};

template <class T>
__device__ inline T argument(const u64* words, int slot) {
  return read_as<T>(words + slot);
}

template <class T>
__device__ inline void load_pair(const T* array, i64 position, T& first, T& second) {
  const Pair<T> pair = *reinterpret_cast<const Pair<T>*>(array + position);
  first = pair.first;
  second = pair.second;
}

__device__ inline void report(const Launch& launch, u64 warned) {
  if (warned != 0) atomicOr(launch.warned, warned);
}

// Hands this thread's elements of one tile to `sink`, in order.
template <int Pairs, class Body, class Sink>
__device__ inline void run_tile(const Body& body, i64 tile_begin, i64 end, Sink& sink,
                                u64& warned) {
  // One number in two forms. As a sum, it lets the compiler fold addresses. As bits, it shows that
  // the position is even and that its high word is the tile's, which both save work in Philox.
  const auto index_of = [&](int pair) {
    return tile_begin + 2 * threadIdx.x + i64{2} * pair * block_threads;
  };
  const auto position_of = [&](int pair) {
    return (tile_begin & -i64{tile_length(Pairs)}) | (2 * (pair * block_threads + threadIdx.x));
  };
  if constexpr (Body::batch > 0) {
    if (tile_begin + tile_length(Pairs) <= end) {
#pragma unroll 1
      for (int pair = 0; pair < Pairs; pair += Body::batch) {
        typename Body::Inputs first[Body::batch], second[Body::batch];
#pragma unroll
        for (int k = 0; k < Body::batch; ++k) {
          body.load_pair(index_of(pair + k), first[k], second[k]);
        }
#pragma unroll
        for (int k = 0; k < Body::batch; ++k) {
          const i64 position = position_of(pair + k);
          sink.take_pair(index_of(pair + k), {body.compute(first[k], position, warned),
                                              body.compute(second[k], position | 1, warned)});
        }
      }
      return;
    }
  }
#pragma unroll 1
  for (int k = 0; k < 2 * Pairs; ++k) {
    const i64 position = index_of(k / 2) + k % 2;
    if (position < end) sink.take(position, body.element(position, warned));
  }
}

template <class T>
struct Writer {
  T* output;
  i64 begin;

  __device__ void take(i64 position, T value) { output[position - begin] = value; }
  __device__ void take_pair(i64 position, Pair<T> pair) {
    *reinterpret_cast<Pair<T>*>(output - begin + position) = pair;
  }
};

// One block for each tile.
template <int Pairs, class Body>
__device__ inline void map_tiles(const Body& body, const Launch& launch) {
  using T = typename Body::Result;
  Writer<T> writer = {static_cast<T*>(launch.output), launch.begin};
  u64 warned = 0;
  const i64 tile = launch.begin + i64{blockIdx.x} * tile_length(Pairs);
  run_tile<Pairs>(body, tile, launch.end, writer, warned);
  report(launch, warned);
}

template <class Reducer>
struct Adder {
  using T = typename Reducer::Element;
  Reducer reducer;

  __device__ void take(i64 /*position*/, T value) { reducer.add(value); }
  __device__ void take_pair(i64 /*position*/, Pair<T> pair) {
    reducer.add(pair.first);
    reducer.add(pair.second);
  }
};

template <class Reducer>
struct Words {
  static constexpr int count = sizeof(Reducer) / sizeof(u32);
  u32 at[count];
};

// Lane 0 gets the first `lanes` lanes' reducers, merged.
template <class Reducer>
__device__ inline Reducer merge_lanes(Reducer mine, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    auto words = bit_cast<Words<Reducer>>(mine);
#pragma unroll
    for (u32& word : words.at) word = __shfl_down_sync(0xFFFFFFFFU, word, distance);
    mine.merge(bit_cast<Reducer>(words));
  }
  return mine;
}

// Thread 0 gets the block's reducers, merged.
template <class Reducer>
__device__ inline Reducer merge_block(Reducer mine) {
  constexpr int warp_threads = 32;
  constexpr int warps = block_threads / warp_threads;
  __shared__ Reducer of_warp[warps];
  mine = merge_lanes(mine, warp_threads);
  if (threadIdx.x % warp_threads == 0) of_warp[threadIdx.x / warp_threads] = mine;
  __syncthreads();
  return threadIdx.x < warp_threads ? merge_lanes(of_warp[threadIdx.x % warps], warps) : mine;
}

// Each block reduces every gridDim.x-th tile, and the last to finish merges the blocks in order.
template <class Reducer, class Body>
__device__ inline void reduce_tiles(const Body& body, const Launch& launch) {
  Adder<Reducer> adder = {};
  u64 warned = 0;
  constexpr i64 length = tile_length(reduction_pairs);
  for (i64 tile = launch.begin + blockIdx.x * length; tile < launch.end;
       tile += gridDim.x * length) {
    run_tile<reduction_pairs>(body, tile, launch.end, adder, warned);
  }
  report(launch, warned);

  auto* partials = static_cast<Reducer*>(launch.partials);
  const Reducer of_block = merge_block(adder.reducer);
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = of_block;
    __threadfence();
    is_last = atomicInc(launch.arrivals, gridDim.x - 1) == gridDim.x - 1;  // Wraps to zero.
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;

  Reducer total = {};
  for (u32 block = threadIdx.x; block < gridDim.x; block += block_threads) {
    total.merge(partials[block]);
  }
  total = merge_block(total);
  if (threadIdx.x == 0) *static_cast<Reducer*>(launch.output) = total;
}

}  // namespace gpuvec::cuda
