#include "core/runtime/thread_pool.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/runtime/host.h"

namespace gpuvec {

class ThreadPool::Crew {
 public:
  explicit Crew(int helpers) {
    threads_.reserve(static_cast<std::size_t>(helpers));
    // R's handlers, for Ctrl-C and Rprof(), must run on R's thread.
    host::without_signals([&] {
      try {
        for (int helper = 0; helper < helpers; ++helper) threads_.emplace_back([this] { serve(); });
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // Under a limit on threads, work with those that started.
      }
    });
  }

  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    work_posted_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  void run(std::size_t count, const std::function<void(std::size_t)>& task) {
    std::unique_lock lock(mutex_);
    task_ = &task;
    next_ = 0;
    count_ = unfinished_ = count;
    work_posted_.notify_all();
    take_tasks(lock);
    work_done_.wait(lock, [this] { return unfinished_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      take_tasks(lock);
      work_posted_.wait(lock, [this] { return stopping_ || next_ < count_; });
    }
  }

  void take_tasks(std::unique_lock<std::mutex>& lock) {
    while (next_ < count_) {
      const std::size_t index = next_++;
      std::exception_ptr failure;
      lock.unlock();
      try {
        (*task_)(index);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (!failure_) failure_ = failure;
      if (--unfinished_ == 0) work_done_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable work_posted_, work_done_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t next_ = 0, count_ = 0, unfinished_ = 0;
  std::exception_ptr failure_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

ThreadPool::ThreadPool(int threads) : requested_(threads) {}

ThreadPool::~ThreadPool() {
  if (generation_ == host::fork_generation()) delete crew_;
}

void ThreadPool::follow_fork() {
  if (generation_ == host::fork_generation()) return;
  generation_ = host::fork_generation();
  crew_ = nullptr;
  size_ = requested_;
  if (size_ == 0) size_ = host::is_forked_child() ? 1 : host::usable_cores();
}

int ThreadPool::size() {
  follow_fork();
  return size_;
}

void ThreadPool::run(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count <= 1 || size() == 1) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  if (crew_ == nullptr) crew_ = new Crew(size_ - 1);
  crew_->run(count, task);
}

}  // namespace gpuvec
