#include <algorithm>

#include "cuda/copy.h"
#include "cuda/kernel_address.h"

namespace gpuvec::cuda {
namespace {

constexpr std::size_t longest_for_kernel = std::size_t{1} << 20;
constexpr u32 threads = 256;

__global__ void copy_words(const ShortCopies::Table table) {
  const u32 word = blockIdx.x * threads + threadIdx.x;
  if (word < table.words[blockIdx.y]) table.to[blockIdx.y][word] = table.from[blockIdx.y][word];
}

}  // namespace

bool ShortCopies::suit(const Copy* copies, std::size_t count) {
  const auto is_short = [](const Copy& copy) { return copy.bytes <= longest_for_kernel; };
  return count > 0 && count <= most && std::all_of(copies, copies + count, is_short);
}

ShortCopies::ShortCopies(const Copy* copies, std::size_t count) {
  u32 longest = 1;
  for (std::size_t k = 0; k < count; ++k) {
    table_.to[k] = static_cast<u32*>(copies[k].to);
    table_.from[k] = static_cast<const u32*>(copies[k].from);
    table_.words[k] = static_cast<u32>(copies[k].bytes / sizeof(u32));
    longest = std::max(longest, table_.words[k]);
  }
  launch_.func = const_cast<void*>(address_of(copy_words));
  launch_.gridDim = dim3((longest + threads - 1) / threads, static_cast<u32>(count));
  launch_.blockDim = dim3(threads);
  launch_.kernelParams = &argument_;
}

cudaError_t copy_on_device(const Copy& copy, cudaStream_t stream) {
  if (!ShortCopies::suit(&copy, 1)) {
    return cudaMemcpyAsync(copy.to, copy.from, copy.bytes, cudaMemcpyDeviceToDevice, stream);
  }
  const ShortCopies kernel(&copy, 1);
  const cudaKernelNodeParams& launch = kernel.launch();
  return cudaLaunchKernel(static_cast<const void*>(launch.func), launch.gridDim, launch.blockDim,
                          launch.kernelParams, 0, stream);
}

}  // namespace gpuvec::cuda
