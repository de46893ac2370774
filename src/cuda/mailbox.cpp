#include "cuda/mailbox.h"

#include <chrono>
#include <cstring>

#include "core/runtime/error.h"

namespace gpuvec::cuda {

void Mailbox::receive(void* state, std::size_t bytes, cudaStream_t stream) const {
  const WaitTimer timer;
  using Clock = std::chrono::steady_clock;
  // After this the driver waits instead, and reports a kernel that has failed.
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(1);
  const volatile u64* words = total();
  for (std::size_t k = 0; k < bytes / sizeof(u32); ++k) {
    const auto has_arrived = [&] { return (words[k] & arrival_mark) != 0; };
    for (u32 polls = 1; !has_arrived(); ++polls) {
      if (polls % 4096 != 0 || Clock::now() < deadline) continue;
      wait_for(stream);
      if (!has_arrived()) throw Error(Fault::internal_error, "A kernel ended with no result.");
    }
    const auto word = static_cast<u32>(words[k]);
    std::memcpy(static_cast<char*>(state) + k * sizeof(u32), &word, sizeof(u32));
  }
  clear_suspects();
}

}  // namespace gpuvec::cuda
