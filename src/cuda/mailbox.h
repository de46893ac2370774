// Pinned memory in which a kernel leaves its result. That saves a copy, and the host can see the
// result arrive some microseconds before the driver reports that the kernel has ended.
#pragma once

#include <array>
#include <cstddef>

#include "cuda/launch.h"
#include "cuda/resources.h"
#include "ops/reducers.h"

namespace gpuvec::cuda {

class Mailbox {
 public:
  Mailbox() : memory_(make_pinned(sizeof(Contents))) {}

  u64* total() const { return contents().total.data(); }

  // Call before the launch that will write the total.
  void clear() const { contents().total.fill(0); }
  // Waits for the first `bytes` of it.
  void receive(void* state, std::size_t bytes, cudaStream_t stream) const;

 private:
  static_assert(max_scanner_bytes <= max_reducer_bytes, "the mailbox holds either");
  struct Contents {
    std::array<u64, max_reducer_bytes / sizeof(u32)> total;
  };

  Contents& contents() const { return *static_cast<Contents*>(memory_.get()); }

  PinnedMemory memory_;
};

}  // namespace gpuvec::cuda
