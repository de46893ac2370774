// The loops in which each element needs the total of all before it. They read the data once.
//
// The usual single-pass scan (Merrill and Garland, 2016) adds whichever totals are ready, so its
// rounding varies from run to run. Here the tiles' totals form a fixed tree: a node is the total of
// 32 on the level below, and the last tile beneath it writes it. A tile waits only for earlier
// tiles, and blocks start in order, so every wait ends.
//
// A tile may be longer than Backend::slice_alignment: these loops start only at whole slices.
#pragma once

#include "cuda/loop_tiles.h"

namespace gpuvec::cuda {

template <class State>
__device__ inline State from_lane_below(State mine, int distance) {
  return shuffled(mine, [=](u32 word) { return __shfl_up_sync(all_lanes, word, distance); });
}

// Each lane gets the total of the lanes up to and including its own.
template <class State>
__device__ inline State scan_lanes(State mine) {
#pragma unroll
  for (int distance = 1; distance < warp_threads; distance *= 2) {
    State earlier = from_lane_below(mine, distance);
    earlier.merge(mine);
    if (threadIdx.x % warp_threads >= distance) mine = earlier;
  }
  return mine;
}

// Polling without it takes the cache's time from the tiles that are being waited for.
__device__ inline void back_off() {
#if __CUDA_ARCH__ >= 700
  __nanosleep(500);
#endif
}

template <class State>
class Tree {
 public:
  __device__ explicit Tree(const Launch& launch)
      : words_(static_cast<volatile u64*>(launch.partials)),
        tile_(own_block(launch)),
        tiles_(launch.part.blocks) {}

  __device__ void write(int level, State total) const {
    write_marked(node_at(level, own_index(level)), total);
  }

  // The last lane gets the total of the nodes before this tile's that share its parent.
  __device__ State wait_for_siblings(int level) const {
    const u32 lane = threadIdx.x % warp_threads;
    const u32 siblings = own_index(level) % warp_threads;
    Words<State> words = {};
    const volatile u64* node = node_at(level, own_index(level) - siblings + lane);
    for (u64 marks = lane < siblings ? 0 : arrival_mark; (marks & arrival_mark) == 0;) {
      marks = arrival_mark;
#pragma unroll
      for (int k = 0; k < size; ++k) {
        const u64 word = node[k];
        words.at[k] = static_cast<u32>(word);
        marks &= word;
      }
      if ((marks & arrival_mark) == 0) back_off();
    }
    __syncwarp();
    return scan_lanes(bit_cast<State>(words));
  }

  __device__ bool is_last_beneath(int level) const {
    return (tile_ + 1) % (1U << scan_level_bits * level) == 0;
  }

 private:
  static constexpr int size = Words<State>::count;

  __device__ u32 own_index(int level) const { return tile_ >> scan_level_bits * level; }
  __device__ volatile u64* node_at(int level, u32 index) const {
    return words_ + (first_node_of(level, tiles_) + index) * size;
  }

  volatile u64* words_;
  u32 tile_, tiles_;
};

// The last lane of each warp brings the warp's total. Every thread gets the total before its warp.
template <class State>
__device__ inline State total_before_warp(State of_own_warp, const Launch& launch) {
  __shared__ State of_warp[block_warps];
  __shared__ State of_siblings[scan_levels];
  const int warp = static_cast<int>(threadIdx.x) / warp_threads;
  const bool is_last_lane = threadIdx.x % warp_threads == warp_threads - 1;
  const Tree<State> tree(launch);
  if (is_last_lane) of_warp[warp] = of_own_warp;
  __syncthreads();

  State of_tile = {};
  if (warp == 0) {
    for (const State& each : of_warp) of_tile.merge(each);
    if (is_last_lane) tree.write(0, of_tile);
  }
  if (warp < scan_levels) {
    State earlier = tree.wait_for_siblings(warp);
    if (is_last_lane) of_siblings[warp] = earlier;
    // Not after the barrier, or each node of this level would wait for the one before it.
    if (warp == 0 && is_last_lane && tree.is_last_beneath(1)) {
      earlier.merge(of_tile);
      of_tile = earlier;
      tree.write(1, of_tile);
    }
  }
  __syncthreads();

  for (int level = 2; level < scan_levels && tree.is_last_beneath(level); ++level) {
    State earlier = of_siblings[level - 1];
    earlier.merge(of_tile);
    of_tile = earlier;
    if (warp == 0 && is_last_lane) tree.write(level, of_tile);
  }
  auto before = read_as<State>(launch.carried);
  for (int level = scan_levels - 1; level >= 0; --level) before.merge(of_siblings[level]);
  for (int earlier = 0; earlier < warp; ++earlier) before.merge(of_warp[earlier]);
  return before;
}

template <class State>
__device__ inline void report_total(const Launch& launch, const State& total) {
  if (own_block(launch) == launch.part.blocks - 1 && threadIdx.x == block_threads - 1) {
    write_marked(launch.total, total);
  }
}

// A tile in shared memory, which turns the order that suits the bus into one in which each thread
// has neighbours. The gaps keep the threads in different banks.
template <class T, int Share>
struct Shelf {
  T* slots;
  i64 begin;

  static constexpr int size = block_threads * (Share + 1);
  __device__ T& at(u32 index) const { return slots[index + index / Share]; }
  __device__ void take(i64 position, T value) { at(static_cast<u32>(position - begin)) = value; }
  __device__ void take_pair(i64 position, Pair<T> pair) {
    T* slot = &at(static_cast<u32>(position - begin));
    slot[0] = pair.first;
    slot[1] = pair.second;
  }
};

// The memory would idle while blocks wait for the tree, so each asks for a later tile's data. The
// distance suits Hopper's cache. Twice as far is slower than none, so other GPUs go without.
template <int Length, class Body>
__device__ inline void prefetch_later_tile(const Body& body, i64 begin, i64 end) {
#if __CUDA_ARCH__ == 900
  if constexpr (Body::batch > 0) {
    if constexpr (Body::loaded_bytes > 0) {
      constexpr i64 bytes_ahead = 6'600'000;
      const i64 later = begin + bytes_ahead / (Body::loaded_bytes * Length) * Length;
      if (later + Length <= end) body.prefetch(later, Length);
    }
  }
#endif
}

template <class Scanner>
struct ScanLoop {
  using Element = typename Scanner::Element;
  // A tile waits as long however short it is, so each fills 32 KB of shared memory.
  static constexpr int pairs = 64 / sizeof(Element);
  // A block spends much of its time waiting, so many of them matter more than deep loads.
  static constexpr Tuning tuning = {64, sizeof(Scanner) > 16 ? 0 : 6};

  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    constexpr int share = 2 * pairs;
    constexpr int length = tile_length(pairs);
    __shared__ Element slots[Shelf<Element, share>::size];
    const i64 begin = launch.begin + i64{own_block(launch)} * length;
    const int count = launch.end - begin < length ? static_cast<int>(launch.end - begin) : length;
    Shelf<Element, share> shelf = {slots, begin};
    u64 warned = 0;
    run_tile<pairs>(body, begin, launch.end, shelf, warned);
    prefetch_later_tile<length>(body, begin, launch.end);
    __syncthreads();

    Element* own = &shelf.at(threadIdx.x * share);
    const int own_count = count - static_cast<int>(threadIdx.x) * share;
    Scanner mine = {};
#pragma unroll 8
    for (int k = 0; k < share && k < own_count; ++k) {
      mine.add(own[k]);
      if (ops::risks_overflow(mine, own[k])) warned |= overflow_risk_bit;
    }
    report(launch, warned);
    mine = scan_lanes(mine);
    const Scanner of_lanes_below = from_lane_below(mine, 1);
    Scanner running = total_before_warp(mine, launch);
    if (threadIdx.x % warp_threads != 0) running.merge(of_lanes_below);
#pragma unroll 8
    for (int k = 0; k < share && k < own_count; ++k) {
      running.add(own[k]);
      own[k] = running.value();
    }
    report_total(launch, running);

    // Each warp writes what it has scanned, so it need not wait for the others.
    __syncwarp();
    Element* output = static_cast<Element*>(launch.output) + (begin - launch.begin);
    const u32 first =
        threadIdx.x / warp_threads * warp_threads * share + threadIdx.x % warp_threads;
#pragma unroll 8
    for (int k = 0; k < share; ++k) {
      const u32 index = first + k * warp_threads;
      if (index < count) output[index] = shelf.at(index);
    }
  }
};

struct Count {
  i64 count;
  __device__ void merge(const Count& later) { count += later.count; }
};

enum class Truth : u8 { no, yes, missing };

struct TruthShelf {
  Truth* slots;
  i64 begin;

  __device__ void take(i64 position, i32 value) {
    slots[static_cast<u32>(position - begin)] =
        ops::is_na(value) ? Truth::missing : static_cast<Truth>(value != 0);
  }
  __device__ void take_pair(i64 position, Pair<i32> pair) {
    take(position, pair.first);
    take(position + 1, pair.second);
  }
};

// Writes the positions at which a logical expression is not FALSE, from output[carried] on.
struct CompactLoop {
  using Element = i32;
  static constexpr int pairs = 16;
  static constexpr Tuning tuning = {128, 0};

  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    constexpr int share = 2 * pairs;
    static_assert(share == warp_threads, "a lane for each of the warp's steps");
    __shared__ Truth truths[tile_length(pairs)];
    const i64 begin = launch.begin + i64{own_block(launch)} * tile_length(pairs);
    if (launch.end - begin < tile_length(pairs)) {
      for (int k = 0; k < share; ++k) truths[k * block_threads + threadIdx.x] = Truth::no;
      __syncthreads();
    }
    TruthShelf shelf = {truths, begin};
    u64 warned = 0;
    run_tile<pairs>(body, begin, launch.end, shelf, warned);
    report(launch, warned);
    __syncthreads();

    // A warp goes through its part of the tile a lane for each element, so its writes lie together.
    const u32 lane = threadIdx.x % warp_threads;
    const u32 first = threadIdx.x / warp_threads * warp_threads * share + lane;
    u32 own_votes = 0;  // Lane k keeps those of the warp's k-th step.
#pragma unroll 8
    for (int k = 0; k < share; ++k) {
      const u32 votes = __ballot_sync(all_lanes, truths[first + k * warp_threads] != Truth::no);
      if (lane == k) own_votes = votes;
    }
    const Count marked = scan_lanes(Count{__popc(own_votes)});
    Count before = total_before_warp(marked, launch);
    report_total(launch, Count{before.count + marked.count});
    for (u32 steps = __ballot_sync(all_lanes, own_votes != 0); steps != 0; steps &= steps - 1) {
      const int k = __ffs(steps) - 1;
      const u32 votes = __shfl_sync(all_lanes, own_votes, k);
      const u32 index = first + k * warp_threads;
      if ((votes >> lane & 1) != 0) {
        const i64 slot = before.count + __popc(votes & ((1U << lane) - 1));
        static_cast<i64*>(launch.output)[slot] =
            truths[index] == Truth::missing ? ops::nowhere : begin + index;
      }
      before.count += __popc(votes);
    }
  }
};

}  // namespace gpuvec::cuda
