#include "cuda/status.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "core/runtime/host.h"

namespace gpuvec::cuda {
namespace {

constexpr int unclaimed = -1;
int owner_generation = unclaimed;

std::atomic<bool> broken = false;
std::once_flag first_failure_recorded;

// Never destroyed: finalizers may ask for it during exit.
std::string& first_failure() {
  static auto* const text = new std::string;
  return *text;
}

// A thread that loads a kernel may fail while R's changes the list.
std::mutex suspects_lock;
std::vector<std::string>& suspects() {
  static auto* const names = new std::vector<std::string>;
  return *names;
}

std::string name_suspects() {
  const std::lock_guard lock(suspects_lock);
  std::string names;
  for (const std::string& name : suspects()) names += (names.empty() ? "`" : " or `") + name + "`";
  return names.empty() ? "" : " The likely cause is " + names + ".";
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) cudaGetLastError();
  return free;
}

std::string describe_room() {
  return " The device has " + format_bytes(static_cast<double>(free_bytes())) + " free.";
}

bool is_forked() {
  return owner_generation != unclaimed && owner_generation != host::fork_generation();
}

}  // namespace

std::string describe_status(cudaError_t status) {
  return std::string(cudaGetErrorString(status)) + " (" + cudaGetErrorName(status) + ")";
}

void check(cudaError_t status, const char* doing, Fault if_full) {
  if (status == cudaSuccess) return;
  const std::string failure =
      std::string("CUDA failed while ") + doing + ": " + describe_status(status) + ".";
  // An error that outlives being read is sticky.
  cudaGetLastError();
  if (cudaDeviceSynchronize() != cudaSuccess) {
    std::call_once(first_failure_recorded, [&] { first_failure() = failure + name_suspects(); });
    broken = true;
    require_usable();
  }
  if (status != cudaErrorMemoryAllocation) throw Error(Fault::cuda_error, failure);
  throw Error(if_full, failure + describe_room());
}

// cuSOLVER reports a full device as an internal error, cuBLAS as a failure to start or to execute.
void StatusCheck::operator()(int status) const {
  constexpr std::size_t most_that_a_library_takes = 1'000'000'000;
  if (status == 0) return;
  const std::string name = library;
  const cudaError_t last = cudaGetLastError();
  // The cause may be a fault that an earlier kernel left behind.
  check(cudaDeviceSynchronize(), ("calling " + name).c_str());
  const bool lacks_memory = status == allocation_failed || last == cudaErrorMemoryAllocation ||
                            free_bytes() < most_that_a_library_takes;
  // A library has a CUDA runtime of its own, where such a failure can lie unread until a later
  // call.
  static auto* const has_lacked_memory = new std::map<std::string, bool>;
  if (std::exchange((*has_lacked_memory)[name], lacks_memory) || lacks_memory) {
    throw Error(Fault::out_of_memory, name + " ran out of memory." + describe_room());
  }
  throw Error(Fault::cuda_error, name + " failed with status " + std::to_string(status) + ".");
}

void claim_process() {
  require_usable();
  owner_generation = host::fork_generation();
}

bool is_usable() noexcept { return !broken && !is_forked(); }

void require_usable() {
  if (is_forked()) {
    throw Error(Fault::forked,
                "This process was forked after its parent started CUDA, so it cannot use the GPU. "
                "Use a socket cluster, from parallel::makeCluster(), or mirai.");
  }
  if (broken) {
    throw Error(Fault::cuda_error,
                "The GPU cannot be used until R is restarted. " + first_failure());
  }
}

void suspect(const std::string& name) {
  const std::lock_guard lock(suspects_lock);
  std::vector<std::string>& names = suspects();
  if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
}

void clear_suspects() {
  const std::lock_guard lock(suspects_lock);
  suspects().clear();
}

void wait_for(cudaStream_t stream) {
  const WaitTimer timer;
  check(cudaStreamSynchronize(stream), "running a kernel");
  clear_suspects();
}

}  // namespace gpuvec::cuda
