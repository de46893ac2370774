// What the host and the kernels agree on.
#pragma once

#include "core/instruction.h"

namespace gpuvec::cuda {

// A block works on one tile at a time. Threads take pairs of neighbours, which makes wider memory
// accesses and lets two draws share one run of Philox.
constexpr int block_threads = 256;
GPUVEC_FN constexpr int tile_length(int pairs_per_thread) {
  return 2 * pairs_per_thread * block_threads;
}

// A power of two up to this suits each map; see map_pairs().
constexpr int max_pairs_per_thread = 8;

// The same for every expression and GPU, so that the length alone fixes a reduction's order.
constexpr int reduction_pairs = 4;
constexpr int max_reduction_blocks = 4096;

struct Launch {
  i64 begin, end;
  void* output;    // a map's element `begin`, or the reducer that a reduction writes
  u64* warned;     // a kernel sets the bits of the sites that warned
  void* partials;  // a reducer for each block
  u32* arrivals;   // blocks that have finished; zero between launches
};

}  // namespace gpuvec::cuda
