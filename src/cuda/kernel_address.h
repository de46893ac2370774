// A kernel as cudaLaunchKernel() takes it in every toolkit. CUDA 12.0 refuses a function's name.
#pragma once

namespace gpuvec::cuda {

template <class... Parameters>
const void* address_of(void (*kernel)(Parameters...)) {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace gpuvec::cuda
