// Copies on the device. For a short one, the host's time is all the cost, and a kernel takes less.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "core/runtime/user_code.h"

namespace gpuvec::cuda {

cudaError_t copy_on_device(const Copy& copy, cudaStream_t stream);

// Several short copies as one kernel.
class ShortCopies {
 public:
  static constexpr std::size_t most = 8;
  struct Table {
    u32* to[most];
    const u32* from[most];
    u32 words[most];
  };

  static bool suit(const Copy* copies, std::size_t count);
  ShortCopies(const Copy* copies, std::size_t count);
  ShortCopies(const ShortCopies&) = delete;
  ShortCopies& operator=(const ShortCopies&) = delete;

  // It points into this object.
  const cudaKernelNodeParams& launch() const { return launch_; }

 private:
  Table table_ = {};
  void* argument_ = &table_;
  cudaKernelNodeParams launch_ = {};
};

}  // namespace gpuvec::cuda
