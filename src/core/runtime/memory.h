// Device memory, counted. R's collector cannot see it, so this count decides when to collect.
#pragma once

#include <cstddef>
#include <memory>

#include "core/runtime/backend.h"

namespace gpuvec {

class Memory;

struct BufferRelease {
  Memory* owner = nullptr;  // null for host memory that is only borrowed
  std::size_t bytes = 0;
  void operator()(void* address) const noexcept;
};
using Buffer = std::unique_ptr<void, BufferRelease>;

class Memory {
 public:
  Memory(Backend& backend, std::size_t limit) : backend_(backend), limit_(limit) {}

  // Throws Fault::out_of_memory.
  Buffer allocate(std::size_t bytes);
  // Allocates a buffer, which is null if there is no room.
  Buffer try_allocate(std::size_t bytes);
  // The same, past the limit, for work that is about to free more than it takes.
  Buffer try_overdraw(std::size_t bytes);

  std::size_t used() const { return used_; }
  std::size_t peak() const { return peak_; }
  std::size_t limit() const { return limit_; }
  std::size_t room() const { return used_ < limit_ ? limit_ - used_ : 0; }
  void reset_peak() { peak_ = used_; }
  void set_limit(std::size_t limit) { limit_ = limit; }

  // For tests: of the requests from now on, counted from 1, refuses those from `first` to `last`.
  // Returns how many there have been since the last call.
  i64 sabotage(i64 first, i64 last);

  // How much may wait for the collector, or stay pinned by a lazy value.
  std::size_t allowance() const;
  // How much growth makes a minor collection worth its while, and how much makes it overdue.
  struct Steps {
    std::size_t due, overdue;
  };
  Steps collection_steps() const;

 private:
  friend BufferRelease;
  friend class Claim;

  bool may_have(std::size_t bytes);
  void count(std::size_t bytes);
  [[noreturn]] void refuse(std::size_t bytes) const;

  Backend& backend_;
  std::size_t limit_;
  std::size_t used_ = 0, peak_ = 0;
  i64 requests_ = 0, first_refused_ = 0, last_refused_ = 0;
};

// Counts memory that a library allocates for itself. Throws Fault::out_of_memory.
class Claim {
 public:
  Claim(Memory& memory, std::size_t bytes);
  ~Claim() { memory_.used_ -= bytes_; }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  Memory& memory_;
  std::size_t bytes_;
};

}  // namespace gpuvec
