// What the host and the kernels agree on.
#pragma once

#include "ops/common.h"
#include "ops/margins.h"
#include "ops/scanners.h"
#include "ops/sites.h"

namespace gpuvec::cuda {

// A block works on one tile at a time. Threads take pairs of neighbours, which makes wider memory
// accesses and lets two draws share one run of Philox.
constexpr int block_threads = 256;
constexpr int warp_threads = 32;
constexpr int block_warps = block_threads / warp_threads;
GPUVEC_FN constexpr int tile_length(int pairs_per_thread) {
  return 2 * pairs_per_thread * block_threads;
}

// A power of two up to this suits each map; see map_loop().
constexpr int max_pairs_per_thread = 8;

// The same for every expression and GPU, so that the length alone fixes how a reduction rounds.
constexpr int reduction_pairs = 4;
constexpr int reduction_blocks = 1024;

// The most blocks of one launch that merge their results.
constexpr int max_merging_blocks = 4096;

// Launch bounds beyond what a processor can hold are ignored, with a warning.
GPUVEC_FN constexpr int resident_blocks_up_to(int wanted) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || \
    __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
  constexpr int threads = 2048;
#else
  constexpr int threads = __CUDA_ARCH__ == 750 ? 1024 : 1536;
#endif
  return wanted < threads / block_threads ? wanted : threads / block_threads;
}

// What a loop asks of its compiled kernels. Neither changes a result.
struct Tuning {
  int bytes_ahead;      // about what a thread loads before it computes
  int resident_blocks;  // that a processor must have registers for; 0 for any number
};

// A scan's tiles find the total before them in a tree with one branch for each lane of a warp.
constexpr int scan_level_bits = 5;
constexpr int scan_levels = 4;

// Where a level of that tree starts among its nodes; level `scan_levels` gives their number.
GPUVEC_FN u32 first_node_of(int level, u32 tiles) {
  u32 nodes = 0;
  for (int below = 0; below < level; ++below) nodes += tiles >> scan_level_bits * below;
  return nodes;
}

// Above 32 bits of a state that one block, or the host, waits for.
constexpr u64 arrival_mark = u64{1} << 32;

// How a launch divides runs of equal length among its threads.
struct Runs {
  u32 length;
  int lanes;   // a power of two: the threads of one block that share a run
  u32 blocks;  // that share a run; more than one only if `lanes` is a whole block
};

// The most that a thread holds of a strand's total between two parts.
constexpr int max_strand_total_bytes = 64;

// One launch's share of a grid whose work is too long for one: see cuda/launcher.h.
struct Part {
  u32 first_block, blocks;   // where its blocks start, and how many the whole grid has
  i64 first_step, end_step;  // of each thread's loop
  bool is_last;              // whether that loop ends here
  void* held;                // each thread's state between two parts
};

struct Launch {
  i64 begin, end;
  void* output;     // from element `begin` on
  u64* warned;      // a kernel sets the bits of the sites that warned
  u32* any_warned;  // and then sets this, which the host can read
  u64* total;       // receives a reduction's or a scan's last state, as marked words
  void* partials;   // a reducer for each block, or a scan's tree, which starts as zeros
  u32* arrivals;    // blocks that have finished, for each run; zero between launches
  Runs runs;
  Strands strands;  // for these, `begin` and `end` count strands, and `output` starts at the first
  Part part;
  u64 carried[max_scanner_bytes / sizeof(u64)];  // a scan's state before `begin`
};

}  // namespace gpuvec::cuda
