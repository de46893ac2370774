// The loops that reduce all of an expression, or each of its runs.
#pragma once

#include "cuda/loop_tiles.h"
#include "ops/reducers.h"

namespace gpuvec::cuda {

// The first of each `lanes` lanes gets their reducers, merged.
template <class Reducer>
__device__ inline Reducer merge_lanes(Reducer mine, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    mine.merge(
        shuffled(mine, [=](u32 word) { return __shfl_down_sync(all_lanes, word, distance); }));
  }
  return mine;
}

// The same for groups of up to a block, whose threads must all call this.
template <class Reducer>
__device__ inline Reducer merge_threads(Reducer mine, int threads = block_threads) {
  if (threads <= warp_threads) return merge_lanes(mine, threads);
  __shared__ Reducer of_warp[block_warps];
  const u32 warp = threadIdx.x / warp_threads;
  mine = merge_lanes(mine, warp_threads);
  if (threadIdx.x % warp_threads == 0) of_warp[warp] = mine;
  __syncthreads();
  if ((threadIdx.x & (threads - 1)) >= warp_threads) return mine;
  return merge_lanes(of_warp[(warp + threadIdx.x) % block_warps], threads / warp_threads);
}

// Thread 0 of each of `blocks` blocks brings a reducer. In the last to arrive this returns true,
// and thread 0 gets them all, merged in a fixed order.
template <class Reducer>
__device__ inline bool merge_blocks(Reducer& mine, u32 block, u32 blocks, Reducer* partials,
                                    u32* arrivals) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partials[block] = mine;
    __threadfence();
    is_last = atomicInc(arrivals, blocks - 1) == blocks - 1;  // Wraps to zero.
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return false;
  mine = {};
#pragma unroll 8
  for (u32 other = threadIdx.x; other < blocks; other += block_threads) mine.merge(partials[other]);
  mine = merge_threads(mine);
  return true;
}

template <class Reducer>
struct Adder {
  using T = typename Reducer::Element;
  Reducer reducer;

  __device__ void take(i64 position, T value) { ops::feed(reducer, value, position); }
  __device__ void take_pair(i64 position, Pair<T> pair) {
    take(position, pair.first);
    take(position + 1, pair.second);
  }
};

// At each step, the grid's blocks reduce as many tiles side by side.
template <class Reducer>
struct ReduceLoop {
  using Element = typename Reducer::Element;
  static constexpr int pairs = reduction_pairs;
  // Memory is fastest if all the blocks are resident at once.
  static constexpr Tuning tuning = {64, sizeof(Reducer) > 32 ? 0 : 8};

  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    Adder<Reducer> adder = {};
    const Part& part = launch.part;
    if (part.first_step > 0) adder.reducer = held_state<Reducer>(launch);
    u64 warned = 0;
    constexpr i64 length = tile_length(pairs);
    const i64 step = part.blocks * length;
    const i64 end = part.is_last ? launch.end : launch.begin + part.end_step * step;
    for (i64 tile = launch.begin + part.first_step * step + own_block(launch) * length; tile < end;
         tile += step) {
      run_tile<pairs>(body, tile, launch.end, adder, warned);
    }
    report(launch, warned);
    if (!part.is_last) {
      held_state<Reducer>(launch) = adder.reducer;
      return;
    }
    Reducer total = merge_threads(adder.reducer);
    auto* partials = static_cast<Reducer*>(launch.partials);
    if (merge_blocks(total, own_block(launch), part.blocks, partials, launch.arrivals) &&
        threadIdx.x == 0) {
      write_marked(launch.total, total);
    }
  }
};

// FirstMaximum::add() in fewer instructions, which short runs need.
struct Leader {
  f64 highest = ops::not_a_number<f64>();
  u32 index = 0;

  __device__ void take(f64 value, u32 place) {
    const bool wins = !(value <= highest) && !ops::is_na(value);
    highest = wins ? value : highest;
    index = wins ? place + 1 : index;
  }
};

// From one thread to many blocks share a run, as launch.runs says.
struct MaximaLoop {
  using Element = f64;
  static constexpr int pairs = 2;
  static constexpr Tuning tuning = {128, 0};

  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    const Runs runs = launch.runs;
    const u32 part = runs.blocks == 1 ? 0 : blockIdx.x % runs.blocks;
    const u32 group = runs.blocks == 1 ? blockIdx.x : blockIdx.x / runs.blocks;
    const int lane_bits = __ffs(runs.lanes) - 1;
    const u32 run = group * (block_threads >> lane_bits) + (threadIdx.x >> lane_bits);
    const u32 lane = threadIdx.x & (runs.lanes - 1);
    const i64 begin = launch.begin + i64{run} * runs.length;

    ops::FirstMaximum found = {};
    u64 warned = 0;
    if (begin < launch.end) found = search(body, runs, begin, part, lane, warned);
    report(launch, warned);
    found = merge_threads(found, runs.lanes);
    if (runs.blocks > 1) {
      auto* partials = static_cast<ops::FirstMaximum*>(launch.partials) + run * runs.blocks;
      if (!merge_blocks(found, part, runs.blocks, partials, launch.arrivals + run)) return;
    }
    if (lane == 0 && begin < launch.end) {
      static_cast<i32*>(launch.output)[run] =
          found.index == 0 ? ops::na_integer : static_cast<i32>(found.index);
    }
  }

 private:
  // A batch that passes the run's end repeats the last place, which does no harm, and leaves no
  // branch to hold its loads apart.
  struct Places {
    u32 first, step, last;
    __device__ u32 operator()(int k) const { return min(first + k * step, last); }
  };

  // Calls take(places) for each batch of this thread's share: `Count` steps of `Width` elements.
  template <int Count, int Width, class Take>
  static __device__ void in_batches(Runs runs, u32 part, u32 lane, Take take) {
    const u32 step = Width * runs.lanes;
#pragma unroll 1
    for (u32 first = part * Count * step + Width * lane; first < runs.length;
         first += runs.blocks * Count * step) {
      take(Places{first, step, runs.length - Width});
    }
  }

  template <class Body>
  static __device__ ops::FirstMaximum search(const Body& body, Runs runs, i64 begin, u32 part,
                                             u32 lane, u64& warned) {
    Leader leader;
    if constexpr (Body::batch > 1) {
      // Only runs of even length all start at a pair.
      if (runs.length % 2 == 0) {
        in_batches<Body::batch, 2>(runs, part, lane, [&](Places place_of) {
          typename Body::Inputs first[Body::batch], second[Body::batch];
#pragma unroll
          for (int k = 0; k < Body::batch; ++k)
            body.load_pair(begin + place_of(k), first[k], second[k]);
#pragma unroll
          for (int k = 0; k < Body::batch; ++k) {
            leader.take(body.compute(first[k], begin + place_of(k), warned), place_of(k));
            leader.take(body.compute(second[k], begin + place_of(k) + 1, warned), place_of(k) + 1);
          }
        });
        return {leader.highest, leader.index};
      }
    }
    constexpr int count = Body::batch > 1 ? 2 * Body::batch : 1;
    in_batches<count, 1>(runs, part, lane, [&](Places place_of) {
      f64 values[count];
#pragma unroll
      for (int k = 0; k < count; ++k) values[k] = body.element(begin + place_of(k), warned);
#pragma unroll
      for (int k = 0; k < count; ++k) leader.take(values[k], place_of(k));
    });
    return {leader.highest, leader.index};
  }
};

}  // namespace gpuvec::cuda
