// Threads for work that no call waits for. The process never forks or exits in the middle of a
// task, as a library that one uses may then hold a lock, or find its static data gone.
#pragma once

#include <functional>

namespace gpuvec::background {

// Only R's thread calls these.

// Has `task` run, on one of at most `threads`. It must not throw. False if no thread can start.
bool start(std::function<void()> task, int threads);

// How many tasks have been started.
int started();

// Until all have ended.
void finish();

}  // namespace gpuvec::background
