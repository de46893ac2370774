// What the host and the kernels agree on.
#pragma once

#include "core/instruction.h"

namespace gpuvec::cuda {

// A block works on one tile at a time. Threads take pairs of neighbours, which makes wider memory
// accesses and lets two draws share one run of Philox.
constexpr int block_threads = 256;
constexpr int pairs_per_thread = 4;
constexpr int tile_length = 2 * pairs_per_thread * block_threads;

// The same on every GPU, so that the length alone fixes the order of a reduction.
constexpr int max_reduction_blocks = 4096;

struct Launch {
  i64 begin, end;
  void* output;    // a map's element `begin`, or the reducer that a reduction writes
  u64* warned;     // a kernel sets the bits of the sites that warned
  void* partials;  // a reducer for each block
  u32* arrivals;   // blocks that have finished; zero between launches
};

}  // namespace gpuvec::cuda
