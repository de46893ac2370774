// All that differs between operating systems: host_posix.cpp and host_windows.cpp.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace gpuvec::host {

// The cores that this process may use, by its affinity mask and its container's quota.
int usable_cores();

// The memory that this process may use, by the machine and its container's limit.
std::size_t total_memory();
std::size_t free_memory();

// Whether this process is a fork that runs its parent's program, as mclapply() makes.
bool is_forked_child();

// Differs in every process forked after the first call. Cheaper than asking for the process id.
int fork_generation();

// Has `prepare` called before each fork that this thread makes. It must not throw.
void before_forks(void (*prepare)());

// Keeps the shared object that holds `address` loaded while the result lives.
std::shared_ptr<void> keep_loaded(const void* address);

// Threads that `work` starts get no signals. It must not throw.
void without_signals(const std::function<void()>& work);

// Empty unless `path` is a plain file, no longer than that, which only this user can have written.
std::string read_private_file(const std::filesystem::path& path, std::size_t most_bytes);
// Replaces the file at one stroke, or else does nothing. Only this user can read it.
void write_private_file(const std::filesystem::path& path, const std::string& bytes);

// Asks for huge pages, which take a fraction of the time to fault in.
void advise_huge_pages(void* start, std::size_t bytes);

}  // namespace gpuvec::host
