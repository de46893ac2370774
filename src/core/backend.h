// What the engine needs from a device. Shapes, names and argument checks all sit above this line.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/program.h"
#include "ops/reducers.h"

namespace gpuvec {

// The positions from `begin` up to, not including, `end`.
struct Range {
  i64 begin, end;
  i64 size() const { return end - begin; }
};

struct DeviceMemory {
  std::size_t total, free;
  std::size_t reserved;  // held from the driver, in use or cached
};

struct DeviceDescription {
  std::string name;
  int index = -1;  // -1 for the CPU
  std::string capability;
  std::vector<std::string> other_gpus;
  std::vector<std::pair<std::string, std::string>> versions;
};

enum class CompilePolicy { when_it_pays, always, never };

// Copy `bytes` between a staging area and the host's data, from byte `offset` of the device's
// array. They run on any thread, on whole elements.
using Fill = std::function<void(void* staging, std::size_t offset, std::size_t bytes)>;
using Drain = std::function<void(const void* staging, std::size_t offset, std::size_t bytes)>;

// Calls take effect in order, but may return before they have: wait() waits.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual const char* name() const = 0;
  virtual DeviceDescription describe() = 0;
  // Throws if this process can no longer use the device.
  virtual void require_usable() = 0;
  virtual void wait() = 0;

  // Null if the device has no room.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* address, std::size_t bytes) noexcept = 0;
  virtual void drop_caches() = 0;
  virtual DeviceMemory memory() = 0;

  // Whether programs can read and write the host's memory directly.
  virtual bool shares_host_memory() const = 0;
  virtual void upload(void* destination, std::size_t bytes, const Fill& fill) = 0;
  virtual void download(const void* source, std::size_t bytes, const Drain& drain) = 0;

  // How many elements make a fraction of a second's work. A multiple of slice_alignment.
  virtual i64 slice_length(const Program& program) const = 0;
  static constexpr i64 slice_alignment = 4096;

  // These take at most one slice, which starts at a multiple of slice_alignment, and return the
  // bits of the sites that warned. `output` receives the range's first element at its start;
  // `reducer` is merged with the range's elements.
  virtual u64 map(const Program& program, Range range, void* output) = 0;
  virtual u64 reduce(const Program& program, Range range, Reduction reduction, void* reducer) = 0;

  // Returns the policy that held before.
  virtual CompilePolicy set_compile_policy(CompilePolicy policy) = 0;
  virtual i64 compiles() const = 0;
};

}  // namespace gpuvec
