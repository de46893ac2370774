// NVRTC, which compiles kernels at run time. It needs no GPU.
#pragma once

#include <string>

namespace gpuvec::cuda::nvrtc {

// Throws Fault::unsupported, as compile() does, if NVRTC cannot be loaded.
std::string version();

// The image of gpuvec's own source, from compile_source() of cuda/toolkit.h.
std::string compile(const std::string& source, int architecture);

}  // namespace gpuvec::cuda::nvrtc
