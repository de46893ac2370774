#include "collector.h"

#include <algorithm>
#include <chrono>

#include "r_api.h"

namespace gpuvec {
namespace {

// The least in use since the last collection of each kind.
std::size_t live_after_any = 0;
std::size_t live_after_full = 0;

Collections made = {0, 0};

void collect(const Memory& memory, bool full) {
  // Set first: a user's finalizer may call the package.
  live_after_any = memory.used();
  const auto started = std::chrono::steady_clock::now();
  call_r("collect_garbage", {Rf_ScalarLogical(static_cast<int>(full))});
  made.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
  ++made.count;
  live_after_any = memory.used();
  if (full) live_after_full = memory.used();
}

}  // namespace

void collect_if_due(const Memory& memory) {
  live_after_any = std::min(live_after_any, memory.used());
  live_after_full = std::min(live_after_full, memory.used());
  // A collection takes as long however much it frees, so large arrays get more slack.
  const std::size_t step = memory.collection_step();
  const std::size_t spare = memory.limit() - std::min(live_after_any, memory.limit());
  if (memory.used() - live_after_any <= step + std::min(live_after_any, spare / 8)) return;
  // A minor collection takes about a fortieth of the time, but misses handles that outlived one.
  collect(memory, false);
  const std::size_t slack = std::max(std::min(memory.allowance(), 2 * step), live_after_full / 2);
  if (memory.used() > live_after_full + slack) collect(memory, true);
}

void collect_everything(const Memory& memory) { collect(memory, true); }

Collections collections_made() { return made; }

}  // namespace gpuvec
