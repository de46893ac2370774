// Chooses the back end, once for the process, at first use.
#pragma once

#include <string>

#include "core/runtime/engine.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec {

// Never destroyed: finalizers may run after static destructors and CUDA's own shutdown.
struct Runtime {
  ThreadPool& threads;
  Engine engine;
  std::string why_cpu;
  std::string cache_folder;
  bool must_announce_cpu;
};

// Starts it if need be. After a failure, the next call reads the settings and tries again.
Runtime& runtime();

// Null before the first use.
Runtime* runtime_if_started() noexcept;

// Reads that setting again, if the back end has started.
void renew_memory_limit();

CompilePolicy parse_compile_policy(const std::string& name);
const char* name_of(CompilePolicy policy);

}  // namespace gpuvec
