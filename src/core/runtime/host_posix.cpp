#include "core/runtime/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace gpuvec::host {
namespace {

int forks = 0;

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

int usable_cores() {
  auto cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
  }
  return std::max(cores, 1);
}

std::size_t total_memory() {
  const std::size_t machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  std::size_t container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(machine, container)
                                                                 : machine;
}

std::size_t free_memory() {
  std::ifstream lines("/proc/meminfo");
  for (std::string word; lines >> word;) {
    std::size_t kilobytes = 0;
    if (word == "MemAvailable:" && lines >> kilobytes) {
      return std::min(kilobytes * 1024, total_memory());
    }
  }
  return total_memory();
}

bool is_forked_child() {
  if (forks > 0) return true;
  // A fork from before the package was loaded shows in the flags, the seventh field after the
  // program's name (see proc(5)).
  constexpr unsigned long forked_without_exec = 0x40;
  std::string line;
  if (!std::getline(std::ifstream("/proc/self/stat"), line)) return false;
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 0; field < 6; ++field) fields >> skipped;
  unsigned long flags = 0;
  return fields >> flags && (flags & forked_without_exec) != 0;
}

int fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

void before_forks(void (*prepare)()) {
  static auto* const actions = new std::vector<void (*)()>;
  if (std::find(actions->begin(), actions->end(), prepare) == actions->end())
    actions->push_back(prepare);
  static const pthread_t thread = pthread_self();
  [[maybe_unused]] static const int registered = pthread_atfork(
      [] {
        if (pthread_equal(pthread_self(), thread) == 0) return;
        for (std::size_t k = 0; k < actions->size(); ++k)
          (*actions)[k]();  // NOLINT(modernize-loop-convert): one may add another.
      },
      nullptr, nullptr);
}

std::shared_ptr<void> keep_loaded(const void* address) {
  Dl_info found = {};
  void* library =
      dladdr(address, &found) != 0 ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library != nullptr ? std::shared_ptr<void>(library, dlclose) : nullptr;
}

void without_signals(const std::function<void()>& work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  work();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

std::string read_private_file(const std::filesystem::path& path, std::size_t most_bytes) {
  // Opening a pipe would otherwise wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return {};
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &descriptor, [](const int* opened) { close(*opened); });
  struct stat file = {};
  if (fstat(descriptor, &file) != 0 || !S_ISREG(file.st_mode) || file.st_uid != geteuid() ||
      (file.st_mode & (S_IWGRP | S_IWOTH)) != 0 ||
      static_cast<std::size_t>(file.st_size) > most_bytes) {
    return {};
  }
  std::string bytes(static_cast<std::size_t>(file.st_size), '\0');
  return read(descriptor, bytes.data(), bytes.size()) == file.st_size ? bytes : std::string();
}

void write_private_file(const std::filesystem::path& path, const std::string& bytes) {
  std::string draft = path.string() + "-XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const bool whole = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (close(file) != 0 || !whole || std::rename(draft.c_str(), path.c_str()) != 0) {
    unlink(draft.c_str());
  }
}

void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t worthwhile = std::size_t{4} << 20;
  if (bytes < worthwhile || std::align(page_bytes(), 1, start, bytes) == nullptr) return;
  madvise(start, bytes - bytes % page_bytes(), MADV_HUGEPAGE);  // Advice: a refusal is harmless.
#endif
}

}  // namespace gpuvec::host
