// Host threads for transfers and for the CPU back end. Tasks never call R.
#pragma once

#include <cstddef>
#include <functional>

namespace gpuvec {

class ThreadPool {
 public:
  // Zero threads means the default: the usable cores, or one in a forked child.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int size();

  // Runs task(0) to task(count - 1), on the calling thread too, and returns when all have ended.
  // Rethrows the first exception. Not reentrant.
  void run(std::size_t count, const std::function<void(std::size_t)>& task);

 private:
  class Crew;
  void follow_fork();

  int requested_;
  int size_ = 1;
  int generation_ = -1;
  // Owned, except that a forked child abandons its parent's: those threads do not exist there.
  Crew* crew_ = nullptr;
};

}  // namespace gpuvec
