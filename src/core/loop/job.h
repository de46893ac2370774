// Some iterations of a compiled loop, with their arguments, as a back end gets them.
#pragma once

#include <vector>

#include "core/loop/body.h"

namespace gpuvec {

struct LoopJob {
  const LoopBody& body;
  // The back end sets the fields from `scratch` on, but for `thread_bytes`.
  LoopLaunch launch;
  std::vector<Slot> slots;
  // Without it, an iteration that outlasts a launch ends the job, with is_paused in its report.
  bool may_pause;

  i64 count() const { return launch.end - launch.begin; }
};

// A body's text as the host's compiler has built it, which the tests attach in place of a kernel.
struct NativeBody final : LoopAttachment {
  using Run = i32 (*)(const Slot*, LoopThread&, i64, i32&);
  explicit NativeBody(Run address) : run(address) {}
  Run run;
};

// In nanoseconds, for LoopLaunch::clock.
i64 host_clock();

}  // namespace gpuvec
