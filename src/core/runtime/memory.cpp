#include "core/runtime/memory.h"

#include <algorithm>
#include <utility>

#include "core/runtime/error.h"

namespace gpuvec {

void BufferRelease::operator()(void* address) const noexcept {
  if (owner == nullptr) return;
  owner->backend_.release(address, bytes);
  owner->used_ -= bytes;
}

Buffer Memory::try_allocate(std::size_t bytes) {
  void* address = bytes > 0 && may_have(bytes) ? backend_.allocate(bytes) : nullptr;
  if (address == nullptr) return nullptr;
  count(bytes);
  return {address, {this, bytes}};
}

Buffer Memory::try_overdraw(std::size_t bytes) {
  void* address = backend_.allocate(bytes);
  if (address == nullptr) return nullptr;
  used_ += bytes;
  return {address, {this, bytes}};
}

Buffer Memory::allocate(std::size_t bytes) {
  Buffer buffer = try_allocate(bytes);
  if (!buffer && bytes > 0) refuse(bytes);
  return buffer;
}

i64 Memory::sabotage(i64 first, i64 last) {
  first_refused_ = first;
  last_refused_ = last;
  return std::exchange(requests_, 0);
}

bool Memory::may_have(std::size_t bytes) {
  ++requests_;
  return bytes <= room() && (requests_ < first_refused_ || requests_ > last_refused_);
}

void Memory::count(std::size_t bytes) {
  used_ += bytes;
  peak_ = std::max(peak_, used_);
}

void Memory::refuse(std::size_t bytes) const {
  const auto asked = static_cast<double>(bytes);
  const auto used = static_cast<double>(used_);
  const auto limit = static_cast<double>(limit_);
  std::string message = "Out of device memory: " + format_bytes(asked) + " asked for, " +
                        format_bytes(used) + " in use, " + format_bytes(limit) + " allowed.";
  if (bytes <= room()) {
    message += " The device has only " + format_bytes(static_cast<double>(backend_.memory().free)) +
               " free.";
  }
  throw Error(Fault::out_of_memory, message, {{"asked", asked}, {"used", used}, {"limit", limit}});
}

std::size_t Memory::allowance() const {
  constexpr std::size_t most = 8'000'000'000;
  return std::min(most, limit_ / 4);
}

// The host's memory is slow to touch for the first time, so there it pays to reuse it soon.
Memory::Steps Memory::collection_steps() const {
  if (!backend_.shares_host_memory()) return {allowance() / 2, allowance()};
  const std::size_t overdue = std::min<std::size_t>(512'000'000, allowance());
  return {overdue / 8, overdue};
}

Claim::Claim(Memory& memory, std::size_t bytes) : memory_(memory), bytes_(bytes) {
  if (!memory.may_have(bytes)) memory.refuse(bytes);
  memory.count(bytes);
}

}  // namespace gpuvec
