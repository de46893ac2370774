#include "cuda/pool.h"

#include <cstdint>
#include <limits>
#include <new>

namespace gpuvec::cuda {
namespace {

constexpr std::size_t largest_spare = std::size_t{128} << 10;
constexpr std::size_t most_spare_bytes = std::size_t{128} << 20;

// As the pool rounds it.
std::size_t footprint(std::size_t bytes) { return (bytes + 511) / 512 * 512; }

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
  void* address = nullptr;
  if (const auto found = spares_.find(bytes); found != spares_.end() && !found->second.empty()) {
    address = found->second.back();
    found->second.pop_back();
    spare_bytes_ -= footprint(bytes);
    return address;
  }
  const cudaError_t status = cudaMallocFromPoolAsync(&address, bytes, pool_.get(), stream_);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    trim();  // The attempt may have taken all that the device had, which other programs need.
    return nullptr;
  }
  check(status, "allocating memory");
  return address;
}

void Pool::release(void* address, std::size_t bytes) noexcept {
  if (bytes > largest_spare) return free(address);
  // Starting afresh keeps sizes that are no longer asked for from taking all the room.
  if (spare_bytes_ >= most_spare_bytes) free_spares();
  try {
    spares_[bytes].push_back(address);
    spare_bytes_ += footprint(bytes);
  } catch (const std::bad_alloc&) {
    free(address);
  }
}

void Pool::free(void* address) noexcept {
  // A finalizer has nowhere to report. If the device has failed, the next call says so.
  if (is_usable() && cudaFreeAsync(address, stream_) != cudaSuccess) cudaGetLastError();
}

void Pool::free_spares() noexcept {
  for (const auto& [bytes, addresses] : spares_) {
    for (void* address : addresses) free(address);
  }
  spares_.clear();
  spare_bytes_ = 0;
}

void Pool::trim() {
  free_spares();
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
