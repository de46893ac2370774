#include "core/runtime/background.h"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "core/runtime/host.h"

namespace gpuvec::background {
namespace {

// Its threads start when there is work, and then stay.
class Queue {
 public:
  bool add(std::function<void()> task, int most_threads) {
    const std::lock_guard lock(mutex_);
    if (static_cast<int>(tasks_.size()) + running_ >= threads_ && threads_ < most_threads)
      add_thread();
    if (threads_ == 0) return false;
    tasks_.push_back(std::move(task));
    ++added_;
    changed_.notify_all();
    return true;
  }

  void finish(bool drops_waiting) {
    if (!is_own()) return;
    std::unique_lock lock(mutex_);
    if (drops_waiting) tasks_.clear();
    changed_.wait(lock, [this] { return tasks_.empty() && running_ == 0; });
  }

  int added() const { return added_; }

  // A forked child has none of the threads.
  bool is_own() const { return generation_ == host::fork_generation(); }

 private:
  void add_thread() {
    host::without_signals([this] {
      try {
        std::thread([this] { serve(); }).detach();
        ++threads_;
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Under a limit on threads, work with those that started.
      }
    });
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return !tasks_.empty(); });
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      ++running_;
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      --running_;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  int threads_ = 0, running_ = 0, added_ = 0;
  int generation_ = host::fork_generation();
};

// Never destroyed, as its threads outlive the static data.
Queue& queue() {
  static auto* const made = new Queue;
  return *made;
}

// exit() destroys its thread's own data before any library's, whenever those were loaded.
struct FinishAtExit {
  FinishAtExit() = default;
  FinishAtExit(const FinishAtExit&) = delete;
  FinishAtExit& operator=(const FinishAtExit&) = delete;
  ~FinishAtExit() { queue().finish(true); }  // NOLINT(bugprone-exception-escape): the queue exists.
};

}  // namespace

bool start(std::function<void()> task, int threads) {
  if (!queue().is_own()) return false;
  thread_local const FinishAtExit at_exit;
  host::before_forks(finish);
  return queue().add(std::move(task), threads);
}

int started() { return queue().added(); }

void finish() { queue().finish(false); }

}  // namespace gpuvec::background
