#include "cuda/pool.h"

#include <cstdint>
#include <limits>

namespace gpuvec::cuda {

Pool::Pool(int device, cudaStream_t stream) : stream_(stream) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;  // CUDA's name for memory that stays put.
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "making a memory pool");
  pool_.reset(pool);
  // By default a pool gives its cache back at every wait.
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep),
        "setting up the memory pool");
}

void* Pool::allocate(std::size_t bytes) {
  void* address = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&address, bytes, pool_.get(), stream_);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    trim();  // The attempt may have taken all that the device had, which other programs need.
    return nullptr;
  }
  check(status, "allocating memory");
  return address;
}

void Pool::release(void* address) noexcept {
  // A finalizer has nowhere to report. If the device has failed, the next call says so.
  if (is_usable() && cudaFreeAsync(address, stream_) != cudaSuccess) cudaGetLastError();
}

void Pool::trim() {
  wait_for(stream_);
  check(cudaMemPoolTrimTo(pool_.get(), 0), "trimming the memory pool");
}

std::size_t Pool::reserved() const {
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &bytes),
        "measuring the memory pool");
  return bytes;
}

}  // namespace gpuvec::cuda
