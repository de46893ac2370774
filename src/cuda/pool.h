// The stream-ordered pool from which all device memory comes.
#pragma once

#include <cstddef>

#include "cuda/resources.h"

namespace gpuvec::cuda {

class Pool {
 public:
  Pool(int device, cudaStream_t stream);

  // Null if the device has no room.
  void* allocate(std::size_t bytes);
  void release(void* address) noexcept;
  // Returns unused memory to the driver.
  void trim();
  std::size_t reserved() const;

 private:
  cudaStream_t stream_;
  // Our own, so that its settings do not touch other packages that use the default pool.
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
};

}  // namespace gpuvec::cuda
