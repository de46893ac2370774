#include "cuda/module.h"

#include <array>

#include "cuda/shared_library.h"
#include "cuda/status.h"

namespace gpuvec::cuda {
namespace {

struct Driver {
  SharedLibrary library{"libcuda.so.1"};
#define GPUVEC_DRIVER_CALL(name) decltype(::name)* name = library.find<decltype(::name)>(#name)
  GPUVEC_DRIVER_CALL(cuModuleLoadData);
  GPUVEC_DRIVER_CALL(cuModuleGetFunction);
  GPUVEC_DRIVER_CALL(cuModuleUnload);
  GPUVEC_DRIVER_CALL(cuFuncGetAttribute);
  GPUVEC_DRIVER_CALL(cuFuncSetAttribute);
  GPUVEC_DRIVER_CALL(cuLaunchKernel);
  GPUVEC_DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  GPUVEC_DRIVER_CALL(cuGraphAddKernelNode_v2);
  GPUVEC_DRIVER_CALL(cuGraphExecKernelNodeSetParams_v2);
#undef GPUVEC_DRIVER_CALL
};

const Driver& driver() {
  static const auto* const loaded = new Driver;
  return *loaded;
}

// The driver and the runtime number their errors alike.
void check_driver(CUresult status, const char* doing) {
  check(static_cast<cudaError_t>(status), doing);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): driver() was loaded to make the module.
void Module::Unload::operator()(CUmodule module) const noexcept {
  if (is_usable()) driver().cuModuleUnload(module);
}

Module::Module(const std::string& image, const char* kernel_name) {
  CUmodule module = nullptr;
  check_driver(driver().cuModuleLoadData(&module, image.c_str()), "loading a compiled kernel");
  module_.reset(module);
  check_driver(driver().cuModuleGetFunction(&kernel_, module, kernel_name),
               "loading a compiled kernel");
}

void Module::launch(const LaunchShape& shape, void** arguments, cudaStream_t stream) const {
  const auto& [grid, block, shared_bytes] = shape;
  check_driver(driver().cuLaunchKernel(kernel_, grid[0], grid[1], grid[2], block[0], block[1],
                                       block[2], shared_bytes, stream, arguments, nullptr),
               "launching a kernel");
}

void Module::launch(const Program& program, Launch launch, unsigned blocks,
                    cudaStream_t stream) const {
  u64 no_arguments = 0;
  u64* arguments =
      program.arguments.empty() ? &no_arguments : const_cast<u64*>(program.arguments.data());
  std::array<void*, 2> parameters = {arguments, &launch};
  this->launch({{blocks, 1, 1}, {block_threads, 1, 1}}, parameters.data(), stream);
}

CUDA_KERNEL_NODE_PARAMS Module::describe(const LaunchShape& shape, void** arguments) const {
  const auto& [grid, block, shared_bytes] = shape;
  return {kernel_,  grid[0],      grid[1],   grid[2], block[0], block[1],
          block[2], shared_bytes, arguments, nullptr, nullptr,  nullptr};
}

CUgraphNode Module::add_to(CUgraph graph, CUgraphNode after, const LaunchShape& shape,
                           void** arguments) const {
  const CUDA_KERNEL_NODE_PARAMS launch = describe(shape, arguments);
  CUgraphNode node = nullptr;
  check_driver(driver().cuGraphAddKernelNode_v2(&node, graph, &after, 1, &launch),
               "making a graph");
  return node;
}

void Module::update_in(CUgraphExec graph, CUgraphNode node, const LaunchShape& shape,
                       void** arguments) const {
  const CUDA_KERNEL_NODE_PARAMS launch = describe(shape, arguments);
  check_driver(driver().cuGraphExecKernelNodeSetParams_v2(graph, node, &launch),
               "updating a graph");
}

int Module::attribute(CUfunction_attribute name) const {
  int value = 0;
  check_driver(driver().cuFuncGetAttribute(&value, name, kernel_), "reading a kernel's limits");
  return value;
}

u32 Module::max_threads() const {
  return static_cast<u32>(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
}

int Module::resident_blocks(int threads) const {
  int blocks = 0;
  check_driver(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_, threads, 0),
               "reading a kernel's limits");
  return blocks;
}

u32 Module::allow_all_shared_memory() const {
  constexpr const char* doing = "setting a kernel's shared memory";
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device), doing);
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), doing);
  bytes -= attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  check_driver(
      driver().cuFuncSetAttribute(kernel_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
      doing);
  return static_cast<u32>(bytes);
}

}  // namespace gpuvec::cuda
