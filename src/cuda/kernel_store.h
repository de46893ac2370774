// Decides when an expression has earned a compiled kernel, and keeps those that have.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <utility>

#include "core/runtime/backend.h"
#include "core/runtime/disk_cache.h"
#include "cuda/codegen.h"
#include "cuda/module.h"

namespace gpuvec::cuda {

class KernelStore {
 public:
  KernelStore(int architecture, int processors, cudaStream_t stream, DiskCache disk)
      : architecture_(architecture),
        processors_(processors),
        stream_(stream),
        disk_(std::move(disk)) {}

  // The kernel for one launch over `range`, or null if the interpreter should run it.
  const Module* choose(const Program& program, const Loop& loop, i64 elements);

  // The kernel of a compiled loop, which has no interpreter, and so is built whatever the policy.
  std::shared_ptr<const Module> obtain(const std::string& source);

  CompilePolicy set_policy(CompilePolicy policy) { return std::exchange(policy_, policy); }
  i64 compiles() const { return compiles_; }

 private:
  struct Entry {
    std::unique_ptr<Module> module;
    double seconds_lost = 0;  // to the interpreter, by the model in interpreter_seconds()
    int large_launches = 0;
    bool sought_on_disk = false;
    bool lacked_memory = false;
    bool failed = false;
  };

  Entry& entry_for(const Program& program, const Loop& loop);
  double interpreter_seconds(const Program& program, i64 elements) const;
  // Null if it is not on disk, and may not be compiled.
  std::unique_ptr<Module> load(const std::string& source, bool may_compile);

  int architecture_;
  int processors_;
  cudaStream_t stream_;
  DiskCache disk_;
  CompilePolicy policy_ = CompilePolicy::when_it_pays;
  i64 compiles_ = 0;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, std::shared_ptr<const Module>> loops_;
};

}  // namespace gpuvec::cuda
