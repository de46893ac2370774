#include "cuda/warning_log.h"

namespace gpuvec::cuda {
namespace {

constexpr std::size_t capacity = 1024;

}  // namespace

WarningLog::WarningLog(cudaStream_t stream, Pool& pool)
    : stream_(stream),
      flag_(make_pinned(sizeof(u32))),
      words_(static_cast<u64*>(pool.allocate(capacity * sizeof(u64)))) {
  if (words_ == nullptr) check(cudaErrorMemoryAllocation, "making room for warnings");
  clear();
}

void WarningLog::clear() {
  check(cudaMemsetAsync(words_, 0, capacity * sizeof(u64), stream_),
        "clearing the kernels' warnings");
  flag() = 0;
}

void WarningLog::enter(const WarningSites& sites, Launch& launch) {
  if (launches_.size() == capacity) {
    wait_for(stream_);
    collect();
  }
  launch.warned = words_ + launches_.size();
  launch.any_warned = static_cast<u32*>(flag_.get());
  launches_.push_back(sites);
}

u64 WarningLog::collect() {
  u64 last = 0;
  if (flag() != 0) {
    std::vector<u64> bits(launches_.size());
    check(cudaMemcpyAsync(bits.data(), words_, bits.size() * sizeof(u64), cudaMemcpyDeviceToHost,
                          stream_),
          "reading the kernels' warnings");
    wait_for(stream_);
    clear();
    for (std::size_t k = 0; k < bits.size(); ++k) mark_raised(launches_[k], last = bits[k]);
  }
  launches_.clear();
  return last;
}

}  // namespace gpuvec::cuda
