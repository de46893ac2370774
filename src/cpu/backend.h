// The back end for machines with no GPU.
#pragma once

#include <memory>

#include "core/runtime/backend.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec::cpu {

std::unique_ptr<Backend> make_backend(ThreadPool& threads);

}  // namespace gpuvec::cpu
