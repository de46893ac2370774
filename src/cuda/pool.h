// The stream-ordered pool from which all device memory comes.
#pragma once

#include <cstddef>

#include "core/runtime/spares.h"
#include "cuda/resources.h"

namespace gpuvec::cuda {

class Pool {
 public:
  Pool(int device, cudaStream_t stream);

  // Allocates device memory, or gives null if there is no room.
  void* allocate(std::size_t bytes);
  void release(void* address, std::size_t bytes) noexcept;
  // Returns unused memory to the driver.
  void trim();
  std::size_t reserved() const;

 private:
  void free(void* address) noexcept;
  void free_all(Spares& spares) noexcept;

  cudaStream_t stream_;
  // Our own, so that its settings do not touch other packages that use the default pool.
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  // CUDA takes as long to free and allocate a block as to launch a kernel, so freed ones wait here.
  Spares small_, large_;
};

}  // namespace gpuvec::cuda
