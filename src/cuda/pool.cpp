#include "cuda/pool.h"

#include <cstdint>
#include <limits>

namespace gpuvec::cuda {
namespace {

constexpr std::size_t largest_small = std::size_t{128} << 10;
constexpr std::size_t most_small_bytes = std::size_t{128} << 20;
constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;

}  // namespace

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
  void* address = (bytes > largest_small ? large_ : small_).take(bytes);
  if (address != nullptr) return address;
  // So the pool does not grow while much lies idle. A loop soon asks for a few blocks again.
  if (bytes > largest_small && large_.bytes() > most_idle_bytes) free_all(large_);
  const cudaError_t status = cudaMallocFromPoolAsync(&address, bytes, pool_.get(), stream_);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    const bool had_idle = large_.bytes() > 0;
    trim();  // The attempt may have taken all that the device had, which other programs need.
    return had_idle ? allocate(bytes) : nullptr;
  }
  check(status, "allocating memory");
  return address;
}

void Pool::release(void* address, std::size_t bytes) noexcept {
  // Starting afresh keeps sizes that are no longer asked for from taking all the room.
  if (small_.bytes() >= most_small_bytes) free_all(small_);
  if (!(bytes > largest_small ? large_ : small_).keep(address, bytes)) free(address);
}

void Pool::free(void* address) noexcept {
  // A finalizer has nowhere to report. If the device has failed, the next call says so.
  if (is_usable() && cudaFreeAsync(address, stream_) != cudaSuccess) cudaGetLastError();
}

void Pool::free_all(Spares& spares) noexcept {
  spares.clear([this](void* address) { free(address); });
}

void Pool::trim() {
  free_all(small_);
  free_all(large_);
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
