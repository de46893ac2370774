// An entry is the key, a line with the value's digest, and the value. So a clash of file names
// or a damaged file is a miss, and never reaches the driver. So is another user's file, as the
// values are code.
#include "core/runtime/disk_cache.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <system_error>
#include <tuple>
#include <vector>

#include "core/runtime/host.h"

namespace gpuvec {
namespace fs = std::filesystem;
namespace {

// Only files named so are ever removed: the folder may be one that the user shares.
constexpr const char* prefix = "gpuvec-kernel-";

std::string entry_of(const std::string& key, const std::string& value) {
  return key + '\n' + digest(value) + '\n' + value;
}

}  // namespace

std::string digest(const std::string& text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  std::ostringstream digits;
  digits << std::hex << std::setfill('0') << std::setw(16) << hash;
  return digits.str();
}

fs::path DiskCache::path_of(const std::string& key) const {
  return folder_ / (prefix + digest(key));
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = path_of(key);
  const std::string entry = host::read_private_file(path, capacity_);
  std::string value = entry.substr(std::min(entry_of(key, "").size(), entry.size()));
  if (entry != entry_of(key, value)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);  // For eviction.
  return value;
}

void DiskCache::insert(const std::string& key, const std::string& value) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  if (fs::create_directories(folder_, ignored)) {
    fs::permissions(folder_, fs::perms::owner_all, ignored);
  }
  host::write_private_file(path_of(key), entry_of(key, value));
  evict();
}

void DiskCache::evict() const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::uintmax_t total = 0;
  std::error_code failure;
  for (fs::directory_iterator file(folder_, failure), end; !failure && file != end;
       file.increment(failure)) {
    if (file->path().filename().string().rfind(prefix, 0) != 0) continue;
    std::error_code gone;
    const std::uintmax_t bytes = file->file_size(gone);
    if (gone) continue;
    entries.emplace_back(file->last_write_time(gone), bytes, file->path());
    total += bytes;
  }
  std::sort(entries.begin(), entries.end());
  for (const auto& [time, bytes, path] : entries) {
    if (total <= capacity_) break;
    fs::remove(path, failure);
    total -= bytes;
  }
}

}  // namespace gpuvec
