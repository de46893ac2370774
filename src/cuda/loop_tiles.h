// What the loops around an expression share. The precompiled interpreter and NVRTC's kernels use
// the same loops, so both add in one order and give the same bits.
//
// A loop is a struct with run(body, launch), the number of `pairs` in a thread's share of a tile,
// and its `tuning`. A Body supplies:
//   Result                        the type of an element
//   element(position, warned)     one element
//   batch                         how many pairs to load before computing any; 0 for none of:
//   gathers, Inputs, load_pair(position, first, second), compute(inputs, position, warned),
//   loaded_bytes for each element, prefetch(position, count)
#pragma once

#include "cuda/launch.h"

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

// The whole block asks the second-level cache for these elements, and does not wait.
template <class T>
__device__ inline void prefetch(const T* first, u32 count) {
  constexpr u32 line = 128 / sizeof(T);
  for (u32 index = threadIdx.x * line; index < count; index += block_threads * line) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(first + index)));
  }
}

__device__ inline void report(const Launch& launch, u64 warned) {
  if (warned == 0 || atomicOr(launch.warned, warned) != 0) return;
  *static_cast<volatile u32*>(launch.any_warned) = 1;
  __threadfence_system();  // The host must see that before a reduction's total.
}

// Step::scatter.
template <class T>
__device__ inline T scatter(T* array, i64 position, T value) {
  if (position != ops::nowhere) array[position] = value;
  return value;
}

// No kernel reads what it writes. Saying so lets a load go ahead of an earlier element's write.
template <class T>
__device__ inline T read_only(const T* array, i64 position) {
  if constexpr (is_complex<T>) {
    return array[position];
  } else {
    return __ldg(array + position);
  }
}

// This block's place in the whole grid.
__device__ inline u32 own_block(const Launch& launch) {
  return launch.part.first_block + blockIdx.x;
}

template <class State>
__device__ inline State& held_state(const Launch& launch) {
  return static_cast<State*>(launch.part.held)[blockIdx.x * block_threads + threadIdx.x];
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
        // A gather would wait for the write before it, so there all are computed first.
        Pair<typename Body::Result> results[Body::batch];
#pragma unroll
        for (int k = 0; k < Body::batch; ++k) {
          const i64 position = position_of(pair + k);
          results[k] = {body.compute(first[k], position, warned),
                        body.compute(second[k], position | 1, warned)};
          if (!Body::gathers) sink.take_pair(index_of(pair + k), results[k]);
        }
#pragma unroll
        for (int k = 0; k < Body::batch && Body::gathers; ++k) {
          sink.take_pair(index_of(pair + k), results[k]);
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

constexpr u32 all_lanes = 0xFFFFFFFFU;

template <class State>
struct Words {
  static constexpr int count = sizeof(State) / sizeof(u32);
  u32 at[count];
};

// Writes each word with `arrival_mark` in one 64-bit store, so that a reader needs no fence.
template <class State>
__device__ inline void write_marked(volatile u64* destination, State state) {
  const auto words = bit_cast<Words<State>>(state);
#pragma unroll
  for (int k = 0; k < Words<State>::count; ++k) destination[k] = arrival_mark | words.at[k];
}

// Moves a whole reducer or scanner between lanes, with shuffle(word).
template <class State, class Shuffle>
__device__ inline State shuffled(State state, Shuffle shuffle) {
  auto words = bit_cast<Words<State>>(state);
#pragma unroll
  for (u32& word : words.at) word = shuffle(word);
  return bit_cast<State>(words);
}

}  // namespace gpuvec::cuda
