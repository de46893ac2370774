// Stands in for the CUDA back end in a build without the toolkit.
#include "config.h"
#include "core/runtime/error.h"
#include "cuda/backend.h"
#include "cuda/curand.h"
#include "cuda/toolkit.h"

namespace gpuvec::cuda {
namespace {

[[noreturn]] void lack_device() {
  throw Error(Fault::no_device, "gpuvec was built without CUDA (" GPUVEC_WHY_NO_CUDA ")");
}

[[noreturn]] void lack(const std::string& part) {
  throw Error(Fault::unsupported, "This needs " + part +
                                      ", but gpuvec was built without CUDA (" GPUVEC_WHY_NO_CUDA
                                      ").");
}

}  // namespace

bool is_built() { return false; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the cache
std::unique_ptr<Backend> make_backend(int /*index*/, DiskCache /*kernels*/, ThreadPool& /*threads*/,
                                      const Tell& /*tell*/) {
  lack_device();
}

std::vector<std::string> identify_gpus() { lack_device(); }

std::string compile_program(const Program& /*program*/, const std::string& /*loop*/,
                            int /*architecture*/) {
  lack("NVRTC");
}

Compiled compile_source(const CompileRequest& /*request*/) { lack("NVRTC"); }

std::string compiler_fingerprint(int /*architecture*/) { lack("NVRTC"); }

std::vector<std::pair<std::string, std::string>> describe_toolkit() { lack("the CUDA toolkit"); }

std::unique_ptr<Sequence> open_sequence(Engine& /*engine*/, const SequenceStart& /*start*/) {
  lack("cuRAND");
}

}  // namespace gpuvec::cuda
