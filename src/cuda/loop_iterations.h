// The kernels of compiled loops: one thread for each iteration, on a grid that is all resident.
#pragma once

#include "ops/iteration.h"

namespace gpuvec::cuda {

template <int Count>
struct Slots {
  Slot at[Count];
};

// A warp takes neighbouring iterations together, so that it reads and writes neighbouring memory.
// It takes no more after an eighth of the launch's time, which leaves the rest for those in hand.
template <class Body>
__device__ inline void run_whole_iterations(const Slot* slots, LoopThread& thread) {
  constexpr u32 all_lanes = 0xFFFFFFFFU;
  constexpr int lanes = LoopThread::lanes;
  const LoopLaunch& launch = thread.launch;
  const int lane = static_cast<int>(threadIdx.x) % lanes;
  for (;;) {
    i64 first = 0;
    if (lane == 0)
      first =
          launch.begin + static_cast<i64>(shared::add(&launch.report->taken, lanes * launch.batch));
    first = __shfl_sync(all_lanes, first, 0);
    if (first >= launch.end) return;
    bool has_stopped = false;
    for (i32 k = 0; k < launch.batch; ++k) {
      const i64 iteration = first + k * lanes + lane;
      i32 resume = 0;
      if (iteration < launch.end && !has_stopped) {
        const i32 status = Body::run(slots, thread, iteration, resume);
        has_stopped = status != body_done;
        if (status == body_paused && !thread.is_needless(iteration)) launch.report->is_paused = 1;
        thread.settle(iteration, status);
      }
      __syncwarp();
    }
    const bool is_late = thread.elapsed() > launch.ticks / 8 || thread.is_needless(first);
    if (__any_sync(all_lanes, has_stopped || is_late)) return;
  }
}

template <class Body, bool MayPause>
__device__ inline void run_iterations(const Slot* slots, const LoopLaunch& launch) {
  LoopThread thread(launch, i64{blockIdx.x} * blockDim.x + threadIdx.x);
  if constexpr (MayPause) {
    Body body;
    run_with_pauses(body, slots, thread);
  } else {
    run_whole_iterations<Body>(slots, thread);
  }
}

}  // namespace gpuvec::cuda
