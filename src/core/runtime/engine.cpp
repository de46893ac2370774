#include "core/runtime/engine.h"

namespace gpuvec {

void Engine::wait() {
  backend->wait();
  has_waited();
}

void Engine::has_waited() {
  ++counts.waits;
  backend->collect_warnings();
  newly_unread = 0;
  for (std::shared_ptr<WarningSite>& site : std::exchange(unread, {})) {
    if (site->is_raised && !std::exchange(site->is_reported, true))
      warnings.push_back(std::move(site));
  }
}

void Engine::expect_warnings(const WarningSites& sites) {
  // Each site keeps a call of R's alive.
  constexpr std::size_t most_unread = 4096;
  unread.insert(unread.end(), sites.begin(), sites.end());
  newly_unread += sites.size();
  if (unread.size() > most_unread) wait();
}

}  // namespace gpuvec
