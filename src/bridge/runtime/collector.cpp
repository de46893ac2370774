#include "bridge/runtime/collector.h"

#include <algorithm>
#include <chrono>

#include "bridge/runtime/r_api.h"

namespace gpuvec {
namespace {

// The least in use since the last collection of each kind.
std::size_t live_after_any = 0;
std::size_t live_after_full = 0;

using Clock = std::chrono::steady_clock;

Collections made = {0, 0};
// Before this, a collection that could wait would take too much of the time.
Clock::time_point next_affordable;  // NOLINT(bugprone-throwing-static-initialization): constexpr

void collect(const Memory& memory, bool full) {
  // Set first: a user's finalizer may call the package.
  live_after_any = memory.used();
  const Clock::time_point started = Clock::now();
  call_r("collect_garbage", {Rf_ScalarLogical(static_cast<int>(full))});
  const Clock::duration taken = Clock::now() - started;
  made = {made.count + 1, made.seconds + std::chrono::duration<double>(taken).count()};
  next_affordable = started + 20 * taken;
  live_after_any = memory.used();
  if (full) live_after_full = memory.used();
}

}  // namespace

void collect_if_due(const Memory& memory) {
  live_after_any = std::min(live_after_any, memory.used());
  live_after_full = std::min(live_after_full, memory.used());
  const std::size_t grown = memory.used() - live_after_any;
  const Memory::Steps steps = memory.collection_steps();
  if (grown <= steps.due) return;
  // A collection takes as long however much it frees, so large arrays get more slack.
  const std::size_t spare = memory.limit() - std::min(live_after_full, memory.limit());
  const bool is_overdue = grown > steps.overdue + std::min(live_after_full, spare / 8);
  if (!is_overdue && Clock::now() < next_affordable) return;
  // A minor collection takes about a fortieth of the time, but misses handles that outlived one.
  collect(memory, false);
  const std::size_t slack =
      std::max(std::min(memory.allowance(), 2 * steps.overdue), live_after_full / 2);
  if (memory.used() > live_after_full + slack) collect(memory, true);
}

void collect_everything(const Memory& memory) { collect(memory, true); }

Collections collections_made() { return made; }

}  // namespace gpuvec
