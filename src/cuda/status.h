// Turns CUDA's statuses into errors, and knows when this process can no longer use CUDA.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <string>

#include "core/runtime/error.h"

namespace gpuvec::cuda {

std::string describe_status(cudaError_t status);

// Throws unless `status` is success. `doing` completes "CUDA failed while ...". Any thread.
// Fault::out_of_memory gets the call a collection and another try.
void check(cudaError_t status, const char* doing, Fault if_full = Fault::out_of_memory);

// The same for a library, each of which has its own status for a failed allocation. 0 is success.
struct StatusCheck {
  const char* library;
  int allocation_failed;

  void operator()(int status) const;
};

// Call before the first CUDA call: from then on, a forked child must make none.
void claim_process();

// False in such a child, and after an error that CUDA does not recover from.
bool is_usable() noexcept;
void require_usable();

// Users' code that has been launched, and is not known to have ended, is named if the GPU fails.
void suspect(const std::string& name);
void clear_suspects();

// Counts its life as time in which R's thread waited for the device. Timers may nest.
class WaitTimer {
 public:
  WaitTimer() = default;
  WaitTimer(const WaitTimer&) = delete;
  WaitTimer& operator=(const WaitTimer&) = delete;
  ~WaitTimer() { total = before_ + (Clock::now() - started_); }

  static inline std::chrono::duration<double> total = {};

 private:
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> before_ = total;
  Clock::time_point started_ = Clock::now();
};

// Waits for everything on `stream`.
void wait_for(cudaStream_t stream);

}  // namespace gpuvec::cuda
