// A compiled kernel on the device. CUDA 12's runtime cannot load one, so this uses the driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <string>

#include "core/graph/program.h"
#include "core/runtime/user_code.h"
#include "cuda/launch.h"

namespace gpuvec::cuda {

class Module {
 public:
  // `image` is a cubin or PTX.
  Module(const std::string& image, const char* kernel_name);

  void launch(const LaunchShape& shape, void** arguments, cudaStream_t stream) const;
  // Launches a kernel that was generated from `program`.
  void launch(const Program& program, Launch launch, unsigned blocks, cudaStream_t stream) const;

  // These do for a graph's node what launch() does for a stream.
  CUgraphNode add_to(CUgraph graph, CUgraphNode after, const LaunchShape& shape,
                     void** arguments) const;
  void update_in(CUgraphExec graph, CUgraphNode node, const LaunchShape& shape,
                 void** arguments) const;

  u32 max_threads() const;
  // How many blocks of this size a processor holds at once.
  int resident_blocks(int threads) const;
  // Lifts the usual limit of 48 kB, and returns the bytes that a launch may then ask for.
  u32 allow_all_shared_memory() const;

 private:
  struct Unload {
    void operator()(CUmodule module) const noexcept;
  };

  CUDA_KERNEL_NODE_PARAMS describe(const LaunchShape& shape, void** arguments) const;
  int attribute(CUfunction_attribute name) const;

  std::unique_ptr<CUmod_st, Unload> module_;
  CUfunction kernel_ = nullptr;
};

}  // namespace gpuvec::cuda
