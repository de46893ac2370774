#include "cuda/copy.h"
#include "cuda/kernel_address.h"
#include "ops/types.h"

namespace gpuvec::cuda {
namespace {

constexpr std::size_t longest_for_kernel = std::size_t{1} << 20;
constexpr u32 threads = 256;

__global__ void copy_words(u32* to, const u32* from, u32 words) {
  const u32 word = blockIdx.x * threads + threadIdx.x;
  if (word < words) to[word] = from[word];
}

}  // namespace

cudaError_t copy_on_device(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  if (bytes == 0 || bytes > longest_for_kernel) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
  }
  auto words = static_cast<u32>(bytes / sizeof(u32));
  void* parameters[] = {&to, &from, &words};
  return cudaLaunchKernel(address_of(copy_words), dim3((words + threads - 1) / threads),
                          dim3(threads), parameters, 0, stream);
}

}  // namespace gpuvec::cuda
