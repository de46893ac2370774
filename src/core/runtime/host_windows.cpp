#include "core/runtime/host.h"

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <system_error>
#include <thread>

namespace gpuvec::host {
namespace {

MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status = {};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return status;
}

}  // namespace

int usable_cores() { return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1); }

std::size_t total_memory() { return memory_status().ullTotalPhys; }
std::size_t free_memory() { return memory_status().ullAvailPhys; }

// Windows has no fork, and sends no signal to other threads.
bool is_forked_child() { return false; }
int fork_generation() { return 0; }
void before_forks(void (* /*prepare*/)()) {}
void without_signals(const std::function<void()>& work) { work(); }

std::shared_ptr<void> keep_loaded(const void* address) {
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, static_cast<LPCWSTR>(address),
                     &library);
  return library != nullptr ? std::shared_ptr<HINSTANCE__>(library, FreeLibrary) : nullptr;
}

// A file takes its folder's permissions, and those of the user's cache are private.
std::string read_private_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::error_code failure;
  if (std::filesystem::file_size(path, failure) > most_bytes || failure) return {};
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_private_file(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::path draft = path;
  draft += "-" + std::to_string(GetCurrentProcessId());
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  std::error_code ignored;
  if (file) std::filesystem::rename(draft, path, ignored);
  std::filesystem::remove(draft, ignored);
}

// Its large pages need a privilege.
void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

}  // namespace gpuvec::host
