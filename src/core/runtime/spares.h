// Freed blocks, kept for the next request of the same size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <unordered_map>
#include <vector>

namespace gpuvec {

class Spares {
 public:
  // Takes a spare block of this size, or gives null if there is none.
  void* take(std::size_t bytes) noexcept {
    const auto found = blocks_.find(bytes);
    if (found == blocks_.end() || found->second.empty()) return nullptr;
    void* address = found->second.back();
    found->second.pop_back();
    bytes_ -= footprint(bytes);
    return address;
  }

  // False if the host has no memory to note it.
  bool keep(void* address, std::size_t bytes) noexcept {
    try {
      blocks_[bytes].push_back(address);
    } catch (const std::bad_alloc&) {
      return false;
    }
    bytes_ += footprint(bytes);
    return true;
  }

  template <class Free>
  void clear(Free free) noexcept {
    if (blocks_.empty()) return;
    for (const auto& sized : blocks_) std::for_each(sized.second.begin(), sized.second.end(), free);
    blocks_ = {};
    bytes_ = 0;
  }

  std::size_t bytes() const { return bytes_; }

 private:
  // No allocator gives less.
  static std::size_t footprint(std::size_t bytes) { return std::max<std::size_t>(bytes, 512); }

  std::unordered_map<std::size_t, std::vector<void*>> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace gpuvec
