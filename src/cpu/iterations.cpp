#include "cpu/iterations.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/loop/interpreter.h"
#include "core/runtime/memory.h"

namespace gpuvec::cpu {

LoopReport run_loop(ThreadPool& threads, const LoopJob& job, Memory& memory, i64 nanoseconds,
                    const std::function<void()>& check_interrupt) {
  const i64 workers = std::min<i64>(threads.size(), job.count());
  const auto attached = job.body.attachments.find(job.may_pause);
  auto* native = attached != job.body.attachments.end()
                     ? dynamic_cast<NativeBody*>(attached->second.get())
                     : nullptr;

  LoopReport report = {};
  LoopLaunch launch = job.launch;
  // Each thread's scratch has cache lines of its own.
  launch.thread_bytes = (launch.thread_bytes + 255) / 128 * 128;
  const Buffer scratch = memory.allocate(static_cast<std::size_t>(workers * launch.thread_bytes));
  launch.scratch = static_cast<char*>(scratch.get());
  launch.report = &report;
  launch.ticks = nanoseconds;
  launch.clock = host_clock;
  launch.batch = static_cast<i32>(std::clamp<i64>(job.count() / workers / 64, 1, 1024));

  std::vector<std::unique_ptr<LoopInterpreter>> interpreters(static_cast<std::size_t>(workers));
  for (launch.is_first = 1;; launch.is_first = 0) {
    report.is_paused = 0;
    threads.run(interpreters.size(), [&](std::size_t index) {
      LoopThread thread(launch, static_cast<i64>(index));
      if (native != nullptr) return run_with_pauses(*native, job.slots.data(), thread);
      if (!interpreters[index]) interpreters[index] = std::make_unique<LoopInterpreter>(job.body);
      run_with_pauses(*interpreters[index], job.slots.data(), thread);
    });
    if (report.is_paused == 0 || (native != nullptr && !job.may_pause)) return report;
    check_interrupt();
  }
}

}  // namespace gpuvec::cpu
