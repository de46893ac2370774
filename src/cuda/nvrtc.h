// NVRTC, which compiles kernels at run time. It needs no GPU.
#pragma once

#include <string>

namespace gpuvec::cuda::nvrtc {

// Throws Fault::unsupported, as compile() does, if NVRTC cannot be loaded.
std::string version();

// All that decides compile()'s output, apart from the source. Loading NVRTC can take a second,
// so this avoids it.
std::string fingerprint(int architecture);

// A cubin for `architecture` (90 for sm_90), or PTX if that is newer than this NVRTC.
std::string compile(const std::string& source, int architecture);

}  // namespace gpuvec::cuda::nvrtc
