// Where kernels leave their warnings, so that the host need not wait for any of them. Each launch
// has a word on the device, and the first to warn also sets a flag in pinned memory. While that
// flag is clear, reading the log takes no call to CUDA.
#pragma once

#include <vector>

#include "core/graph/node.h"
#include "cuda/launch.h"
#include "cuda/pool.h"

namespace gpuvec::cuda {

class WarningLog {
 public:
  WarningLog(cudaStream_t stream, Pool& pool);

  // Gives the next launch its word.
  void enter(const WarningSites& sites, Launch& launch);
  // Marks the sites that have warned, and returns the bits of the last launch. All have ended.
  u64 collect();

 private:
  volatile u32& flag() const { return *static_cast<u32*>(flag_.get()); }
  void clear();

  cudaStream_t stream_;
  PinnedMemory flag_;
  u64* words_;  // freed with the pool
  std::vector<WarningSites> launches_;
};

}  // namespace gpuvec::cuda
