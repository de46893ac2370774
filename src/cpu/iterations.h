// Backend::run_loop() on the host's threads.
#pragma once

#include <functional>

#include "core/loop/job.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec {
class Memory;
}

namespace gpuvec::cpu {

// The threads pause after each `nanoseconds`, so that the user can interrupt.
LoopReport run_loop(ThreadPool& threads, const LoopJob& job, Memory& memory, i64 nanoseconds,
                    const std::function<void()>& check_interrupt);

}  // namespace gpuvec::cpu
