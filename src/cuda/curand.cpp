#include "cuda/curand.h"

#include <array>
#include <cstddef>
#include <new>
#include <string>

#include "config.h"
#include "cuda/shared_library.h"
#include "cuda/status.h"

namespace gpuvec::cuda {
namespace {

// Declared here because curand.h is an optional part of a toolkit. A status of 0 is success.
using Handle = void*;
struct Api {
  SharedLibrary library = SharedLibrary::of_toolkit(GPUVEC_CURAND_NAME);
  GPUVEC_IMPORT(curandGetVersion, int*);
  GPUVEC_IMPORT(curandCreateGenerator, Handle*, int);
  GPUVEC_IMPORT(curandCreateGeneratorHost, Handle*, int);
  GPUVEC_IMPORT(curandDestroyGenerator, Handle);
  GPUVEC_IMPORT(curandSetStream, Handle, void*);
  GPUVEC_IMPORT(curandSetGeneratorOrdering, Handle, int);
  GPUVEC_IMPORT(curandSetPseudoRandomGeneratorSeed, Handle, u64);
  GPUVEC_IMPORT(curandSetGeneratorOffset, Handle, u64);
  GPUVEC_IMPORT(curandSetQuasiRandomGeneratorDimensions, Handle, u32);
  GPUVEC_IMPORT(curandGenerateUniform, Handle, void*, std::size_t);
  GPUVEC_IMPORT(curandGenerateUniformDouble, Handle, void*, std::size_t);
  GPUVEC_IMPORT(curandGenerateNormal, Handle, void*, std::size_t, f32, f32);
  GPUVEC_IMPORT(curandGenerateNormalDouble, Handle, void*, std::size_t, f64, f64);
};

const Api& api() {
  static const auto* const loaded = new Api;
  return *loaded;
}

constexpr StatusCheck require_on_device = {"cuRAND", 102};
constexpr int preexisting_failure = 202;
constexpr int internal_error = 999;
// The only order of results that cuRAND promises to keep from release to release.
constexpr int legacy_ordering = 103;

// A generator on the host must not start CUDA, even to explain a failure.
void require_success(int status, const void* stream = nullptr) {
  if (stream != nullptr) return require_on_device(status);
  if (status == 0) return;
  if (status == require_on_device.allocation_failed) throw std::bad_alloc();
  throw Error(Fault::cuda_error, "cuRAND failed with status " + std::to_string(status) + ".");
}

// cuRAND keeps the error of an allocation that failed, and refuses the next call for it, once.
template <class Call>
int past_old_failure(Call call) {
  const int status = call();
  return status == preexisting_failure ? call() : status;
}

struct Algorithm {
  std::string_view kind;
  int code;
  std::size_t state_bytes;  // roughly
};

const Algorithm& algorithm_of(std::string_view kind) {
  static constexpr std::array<Algorithm, 6> algorithms = {{{"xorwow", 101, 200'000},
                                                           {"mrg32k3a", 121, 200'000},
                                                           {"mtgp32", 141, 300'000},
                                                           {"mt19937", 142, 60'000'000},
                                                           {"philox", 161, 4'200'000},
                                                           {"sobol", 203, 0}}};
  for (const Algorithm& algorithm : algorithms) {
    if (algorithm.kind == kind) return algorithm;
  }
  throw Error(Fault::bad_argument, "cuRAND has no generator \"" + std::string(kind) + "\".");
}

// Up to cuRAND 10.3.3 at least, a request that is no multiple of four can repeat numbers, or leave
// some unwritten.
void require_sound_philox() {
  constexpr int first_known_sound = 10305;
  int version = 0;
  require_success(api().curandGetVersion(&version));
  if (version >= first_known_sound) return;
  throw Error(Fault::unsupported,
              "This cuRAND's Philox generator can repeat numbers. Use another kind, or cuRAND "
              "10.3.5 (CUDA 12.4) or later.");
}

struct Destroy {
  cudaStream_t stream;  // null for a generator on the host
  // NOLINTNEXTLINE(bugprone-exception-escape): api() was loaded to make the handle.
  void operator()(Handle handle) const noexcept {
    if (stream != nullptr) {
      if (!is_usable()) return;
      cudaStreamSynchronize(stream);  // Its kernels may still be reading its state.
    }
    api().curandDestroyGenerator(handle);
  }
};

std::unique_ptr<void, Destroy> create(const Algorithm& algorithm, void* stream) {
  const auto make =
      stream != nullptr ? api().curandCreateGenerator : api().curandCreateGeneratorHost;
  Handle handle = nullptr;
  require_success(past_old_failure([&] { return make(&handle, algorithm.code); }), stream);
  std::unique_ptr<void, Destroy> owner(handle, {static_cast<cudaStream_t>(stream)});
  if (stream != nullptr) require_success(api().curandSetStream(handle, stream));
  return owner;
}

class CurandSequence final : public Sequence {
 public:
  CurandSequence(Engine& engine, const SequenceStart& start)
      : claim_(engine.memory, algorithm_of(start.kind).state_bytes),
        handle_(create(algorithm_of(start.kind), engine.backend->library_stream())) {
    Handle handle = handle_.get();
    if (start.dimensions > 0) {
      require_success(api().curandSetQuasiRandomGeneratorDimensions(handle, start.dimensions));
    } else {
      require_success(api().curandSetGeneratorOrdering(handle, legacy_ordering));
      require_success(api().curandSetPseudoRandomGeneratorSeed(handle, start.seed));
    }
    if (start.offset > 0) require_success(api().curandSetGeneratorOffset(handle, start.offset));
  }

  void write(Output output, void* destination, i64 count) override {
    const int status = past_old_failure(
        [&] { return generate(output, destination, static_cast<std::size_t>(count)); });
    // CUDA 12.0's MT19937 fails so where there is no driver.
    if (status == internal_error && handle_.get_deleter().stream == nullptr) {
      throw Error(Fault::unsupported, "This cuRAND cannot run this generator without a GPU.");
    }
    require_success(status, handle_.get_deleter().stream);
  }

 private:
  int generate(Output output, void* destination, std::size_t count) {
    Handle handle = handle_.get();
    switch (output) {
      case Output::uniform_f64:
        return api().curandGenerateUniformDouble(handle, destination, count);
      case Output::uniform_f32:
        return api().curandGenerateUniform(handle, destination, count);
      case Output::normal_f64:
        return api().curandGenerateNormalDouble(handle, destination, count, 0, 1);
      case Output::normal_f32:
        break;
    }
    return api().curandGenerateNormal(handle, destination, count, 0, 1);
  }

  Claim claim_;
  std::unique_ptr<void, Destroy> handle_;
};

}  // namespace

std::unique_ptr<Sequence> open_sequence(Engine& engine, const SequenceStart& start) {
  if (start.kind == "philox") require_sound_philox();
  return std::make_unique<CurandSequence>(engine, start);
}

}  // namespace gpuvec::cuda
