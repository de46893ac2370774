// A bounded cache of compiled kernels that many processes may share. It never throws for the
// disk's sake: a folder that cannot be read or written is a cache that always misses.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

namespace gpuvec {

class DiskCache {
 public:
  static constexpr std::uintmax_t default_capacity = 128'000'000;

  // An empty path turns the cache off.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t capacity = default_capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  std::optional<std::string> find(const std::string& key) const;
  void insert(const std::string& key, const std::string& value) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t capacity_;
};

// Sixteen hexadecimal digits of FNV-1a: for names and for finding damage, not for secrets.
std::string digest(const std::string& text);

}  // namespace gpuvec
