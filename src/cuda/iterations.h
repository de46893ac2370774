// Backend::run_loop() on a GPU. Each launch ends by the clock, so none outlasts a watchdog.
#pragma once

#include <functional>

#include "core/loop/job.h"
#include "cuda/kernel_store.h"

namespace gpuvec::cuda {

class LoopRunner {
 public:
  LoopRunner(int processors, cudaStream_t stream, KernelStore& kernels,
             const std::function<void()>& check_interrupt)
      : processors_(processors),
        stream_(stream),
        kernels_(kernels),
        check_interrupt_(check_interrupt) {}

  LoopReport run(const LoopJob& job, Memory& memory);

  // For tests: sets the cycles that a launch may take, or with 0 restores them.
  void limit(i64 cycles) { limit_ = cycles; }

 private:
  const Module& kernel_for(const LoopJob& job);
  LaunchShape shape_for(const LoopJob& job, const Module& kernel, const Memory& memory) const;

  int processors_;
  cudaStream_t stream_;
  KernelStore& kernels_;
  const std::function<void()>& check_interrupt_;
  i64 limit_ = 0;
};

}  // namespace gpuvec::cuda
