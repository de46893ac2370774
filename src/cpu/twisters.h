// The Mersenne Twister on threads.
#pragma once

#include <memory>

#include "core/runtime/thread_pool.h"
#include "core/runtime/twisters.h"

namespace gpuvec::cpu {

std::unique_ptr<Twisters> make_twisters(ThreadPool& threads);

}  // namespace gpuvec::cpu
