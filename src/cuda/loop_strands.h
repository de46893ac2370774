// The loop that reduces along one axis of an array.
#pragma once

#include "cuda/loop_reduce.h"

namespace gpuvec::cuda {

// A thread, or up to a block of them, for each strand.
template <class Total>
struct StrandLoop {
  using Element = f64;
  static constexpr int pairs = 2;
  // With no bound, the assembler saves registers by waiting for each load in turn.
  static constexpr Tuning tuning = {64, 6};

  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    const Strands strands = launch.strands;
    const i64 thread = i64{own_block(launch)} * block_threads + threadIdx.x;
    const i64 index = launch.begin + (thread >> (__ffs(strands.lanes) - 1));
    const u32 lane = threadIdx.x & (strands.lanes - 1);
    const i64 sheet = ops::quotient(index, strands.width);
    const i64 strand = index - sheet * strands.width;
    const i64 step = strands.width * strands.lanes;
    const Part& part = launch.part;
    const i64 start = sheet * strands.sheet;
    const i64 stop = start + (part.is_last ? strands.sheet : part.end_step * step);
    // A thread past the last strand reads nothing, but still takes part in the merge.
    const i64 end = index < launch.end ? stop : 0;

    constexpr int count = Body::batch > 1 ? 2 * Body::batch : 1;
    Total total = {};
    const f64 neutral = total.value();
    static_assert(sizeof(Total) <= max_strand_total_bytes, "raise max_strand_total_bytes");
    if (part.first_step > 0) total = held_state<Total>(launch);
    u64 warned = 0;
#pragma unroll 1
    for (i64 first = start + part.first_step * step + strand * strands.lanes + lane; first < end;
         first += count * step) {
      // A batch that passes the end repeats its first element, so no branch holds the loads apart.
      f64 values[count];
#pragma unroll
      for (int k = 0; k < count; ++k) {
        values[k] = body.element(first + k * step < end ? first + k * step : first, warned);
      }
#pragma unroll
      for (int k = 0; k < count; ++k) total.add(first + k * step < end ? values[k] : neutral);
    }
    report(launch, warned);
    if (!part.is_last) {
      held_state<Total>(launch) = total;
      return;
    }
    total = merge_threads(total, strands.lanes);
    if (lane == 0 && index < launch.end) {
      strands.write(static_cast<f64*>(launch.output), sheet, strand, total);
    }
  }
};

}  // namespace gpuvec::cuda
