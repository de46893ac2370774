// Transfers through pinned buffers on several threads. One thread cannot copy as fast as the bus,
// and pinning R's own vector for one transfer costs more than the transfer.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/runtime/backend.h"
#include "core/runtime/thread_pool.h"
#include "cuda/resources.h"

namespace gpuvec::cuda {

class Staging {
 public:
  Staging(int device, cudaStream_t stream, ThreadPool& threads)
      : device_(device), stream_(stream), threads_(threads) {}

  // Returns once the host's data have been read; the copy is then ordered on the stream.
  void upload(void* destination, std::size_t bytes, const Fill& fill);
  void download(const void* source, std::size_t bytes, const Drain& drain);

 private:
  struct Slot {
    PinnedMemory memory;
    Event idle;  // follows the last copy that uses `memory`
  };
  // A thread works on one slot while the other is on the bus.
  using Lane = std::array<Slot, 2>;
  class Chunks;

  // Returns how many there are, up to `wanted`: with little memory to pin, one is enough.
  std::size_t open_lanes(std::size_t wanted);
  void in_lanes(std::size_t bytes, const std::function<void(Lane&, Chunks&)>& work);
  void copy(Slot& slot, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);

  int device_;
  cudaStream_t stream_;
  ThreadPool& threads_;
  std::vector<Lane> lanes_;
  std::vector<std::byte> small_;
};

}  // namespace gpuvec::cuda
