// Decides when an expression has earned a compiled kernel, and keeps those that have. NVRTC
// works in the background while the interpreter carries on, and both give the same bits.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/runtime/backend.h"
#include "core/runtime/disk_cache.h"
#include "cuda/codegen.h"
#include "cuda/device.h"
#include "cuda/module.h"

namespace gpuvec::cuda {

class KernelStore {
 public:
  KernelStore(Device device, cudaStream_t stream, DiskCache disk, int threads)
      : device_(device), stream_(stream), disk_(std::move(disk)), threads_(threads) {}

  // The kernel for one launch over `range`, or null if the interpreter should run it.
  const Module* choose(const Program& program, const Loop& loop, i64 elements);

  // The kernel of a compiled loop, which has no interpreter, and so is built whatever the policy.
  std::shared_ptr<const Module> obtain(const std::string& source);

  CompilePolicy set_policy(CompilePolicy policy) { return std::exchange(policy_, policy); }
  i64 compiles() const { return compiles_; }

 private:
  // Another thread's work. The rest is R's thread's to read once `is_done` is set.
  struct Build {
    std::unique_ptr<Module> module;
    bool lacked_memory = false;
    std::atomic<bool> is_done = false;
  };

  struct Entry {
    std::unique_ptr<Module> module;
    std::shared_ptr<Build> build;
    double seconds_lost = 0;  // to the interpreter, by the model in interpreter_seconds()
    int long_launches = 0;
    bool lacked_memory = false;
    bool failed = false;
  };

  Entry& entry_for(const Program& program, const Loop& loop);
  double interpreter_seconds(const Program& program, i64 elements) const;
  std::string key_of(const std::string& source);
  // From the disk, or else from NVRTC. With a `build` to fill, that gives null, and no wait.
  std::unique_ptr<Module> load(const std::string& source, std::shared_ptr<Build>* build = nullptr);

  Device device_;
  cudaStream_t stream_;
  DiskCache disk_;
  int threads_;
  std::string fingerprint_;
  CompilePolicy policy_ = CompilePolicy::when_it_pays;
  i64 compiles_ = 0;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, std::shared_ptr<const Module>> loops_;
};

}  // namespace gpuvec::cuda
