#include "cuda/iterations.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "core/loop/emitter.h"
#include "core/runtime/memory.h"
#include "cuda/status.h"

namespace gpuvec::cuda {
namespace {

// About 0.4 seconds, for a launch that is lost if it is cut short, and a quarter for one that can
// pause.
constexpr i64 most_cycles = 700'000'000;

// More scratch than this would only miss the caches.
constexpr std::size_t most_scratch = std::size_t{4} << 30;

struct LoopKernel final : LoopAttachment {
  explicit LoopKernel(std::shared_ptr<const Module> loaded) : module(std::move(loaded)) {}
  std::shared_ptr<const Module> module;
};

}  // namespace

const Module& LoopRunner::kernel_for(const LoopJob& job) {
  std::shared_ptr<LoopAttachment>& attached = job.body.attachments[job.may_pause];
  if (!attached)
    attached = std::make_shared<LoopKernel>(kernels_.obtain(loop_source(job.body, job.may_pause)));
  return *static_cast<const LoopKernel&>(*attached).module;
}

// Few iterations get small blocks, which spreads them over the processors.
LaunchShape LoopRunner::shape_for(const LoopJob& job, const Module& kernel,
                                  const Memory& memory) const {
  const std::size_t room = std::min(memory.room() / 2, most_scratch);
  const i64 threads =
      std::min(job.count(), static_cast<i64>(room) / std::max<i64>(job.launch.thread_bytes, 1));
  const int block =
      threads >= i64{4} * loop_block_threads * processors_ ? loop_block_threads : warp_threads;
  const i64 resident = i64{kernel.resident_blocks(block)} * processors_;
  const i64 blocks = std::max<i64>(std::min((threads + block - 1) / block, resident), 1);
  return {{static_cast<u32>(blocks), 1, 1}, {static_cast<u32>(block), 1, 1}};
}

LoopReport LoopRunner::run(const LoopJob& job, Memory& memory) {
  constexpr const char* doing = "running a compiled loop";
  const Module& kernel = kernel_for(job);
  check_interrupt_();
  const LaunchShape shape = shape_for(job, kernel, memory);
  const i64 threads = i64{shape.grid[0]} * shape.block[0];
  const Buffer scratch =
      memory.allocate(static_cast<std::size_t>(threads * job.launch.thread_bytes) + sizeof(Slot));
  const Buffer shared = memory.allocate(sizeof(LoopReport));
  check(cudaMemsetAsync(shared.get(), 0, sizeof(LoopReport), stream_), doing);

  LoopLaunch launch = job.launch;
  launch.scratch = static_cast<char*>(scratch.get());
  launch.report = static_cast<LoopReport*>(shared.get());
  launch.ticks = limit_ > 0 ? limit_ : job.may_pause ? most_cycles / 4 : most_cycles;
  // A batch spares the counter, and only matters to the shortest iterations.
  const bool is_light = !job.may_pause && job.launch.thread_bytes <= 4096;
  launch.batch =
      is_light ? static_cast<i32>(std::clamp<i64>(job.count() / threads / 16, 1, 32)) : 1;
  std::array<void*, 2> parameters = {const_cast<Slot*>(job.slots.data()), &launch};

  for (launch.is_first = 1;; launch.is_first = 0) {
    LoopReport report;
    kernel.launch(shape, parameters.data(), stream_);
    check(cudaMemcpyAsync(&report, launch.report, sizeof(report), cudaMemcpyDeviceToHost, stream_),
          doing);
    wait_for(stream_);
    const bool has_more = report.taken < static_cast<u64>(job.count()) && report.failure == 0 &&
                          report.lacks_room == 0 && report.is_paused == 0;
    if (job.may_pause ? report.is_paused == 0 : !has_more) return report;
    check_interrupt_();
    check(cudaMemsetAsync(&launch.report->is_paused, 0, sizeof(u32), stream_), doing);
  }
}

}  // namespace gpuvec::cuda
