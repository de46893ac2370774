#include <algorithm>
#include <cstddef>
#include <list>
#include <vector>

#include "cuda/library_support.h"
#include "cuda/routines.h"

namespace gpuvec::cuda {
namespace {

constexpr StatusCheck require = {"cuFFT", 2};

constexpr int single_complex = 0x29;
constexpr int double_complex = 0x69;

// A plan takes milliseconds to make, and holds tables on the device.
constexpr std::size_t max_plans = 16;

// Bluestein's algorithm, for a length with a large prime factor, pads it to at least twice that.
constexpr i64 longest_awkward_extent = i64{1} << 29;

bool has_small_factors(i64 extent) {
  for (i64 factor = 2; factor <= 127; ++factor) {
    while (extent % factor == 0) extent /= factor;
  }
  return extent == 1;
}

struct Api {
  SharedLibrary library = SharedLibrary::of_toolkit(GPUVEC_CUFFT_NAME);
  GPUVEC_IMPORT(cufftCreate, int*);
  GPUVEC_IMPORT(cufftDestroy, int);
  GPUVEC_IMPORT(cufftSetAutoAllocation, int, int);
  GPUVEC_IMPORT(cufftMakePlanMany64, int, int, i64*, i64*, i64, i64, i64*, i64, i64, int, i64,
                std::size_t*);
  GPUVEC_IMPORT(cufftSetStream, int, cudaStream_t);
  GPUVEC_IMPORT(cufftSetWorkArea, int, void*);
  GPUVEC_IMPORT(cufftExecC2C, int, const void*, void*, int);
  GPUVEC_IMPORT(cufftExecZ2Z, int, const void*, void*, int);
};

class Plan {
 public:
  Plan(const Api& api, cudaStream_t stream) : api_(api), stream_(stream) {
    require(api.cufftCreate(&handle_));
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() {
    if (!is_usable()) return;
    cudaStreamSynchronize(stream_);  // Its kernels may still be reading its tables.
    api_.cufftDestroy(handle_);
  }

  void prepare(const Transform& shape) {
    // cuFFT's last axis is the fastest.
    std::vector<i64> extents(shape.extents.rbegin(), shape.extents.rend());
    require(api_.cufftSetAutoAllocation(handle_, 0));
    require(api_.cufftMakePlanMany64(
        handle_, static_cast<int>(extents.size()), extents.data(), nullptr, 1, 0, nullptr, 1, 0,
        is_single(shape.type) ? single_complex : double_complex, shape.count, &workspace_bytes_));
    require(api_.cufftSetStream(handle_, stream_));
    shape_ = shape;
  }

  bool is_for(const Transform& shape) const {
    return shape.type == shape_.type && shape.count == shape_.count &&
           shape.extents == shape_.extents;
  }

  void run(Memory& memory, bool inverse, const void* input, void* output) const {
    const Buffer workspace = memory.allocate(std::max<std::size_t>(workspace_bytes_, 1));
    require(api_.cufftSetWorkArea(handle_, workspace.get()));
    const auto execute = is_single(shape_.type) ? api_.cufftExecC2C : api_.cufftExecZ2Z;
    require(execute(handle_, input, output, inverse ? 1 : -1));
  }

 private:
  const Api& api_;
  cudaStream_t stream_;
  int handle_ = 0;
  Transform shape_ = {};
  std::size_t workspace_bytes_ = 0;
};

class Cufft final : public Fourier {
 public:
  Cufft(cudaStream_t stream, Memory& memory) : stream_(stream), memory_(memory) {}

  void require_extent(i64 extent) const override {
    if (extent <= longest_awkward_extent || has_small_factors(extent)) return;
    throw Error(Fault::unsupported,
                "cuFFT takes more than " + std::to_string(longest_awkward_extent) +
                    " elements only if their number has no prime factor above 127, and " +
                    std::to_string(extent) + " has one. Pad them to a length from nextn().",
                {{"limit", static_cast<double>(longest_awkward_extent)}});
  }

  void transform(const Transform& shape, bool inverse, const void* input, void* output) override {
    const auto found = std::find_if(plans_.begin(), plans_.end(),
                                    [&](const Plan& plan) { return plan.is_for(shape); });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
    } else {
      if (plans_.size() == max_plans) plans_.pop_back();
      std::list<Plan> made;
      made.emplace_back(api_, stream_).prepare(shape);
      plans_.splice(plans_.begin(), made);
    }
    plans_.front().run(memory_, inverse, input, output);
  }

 private:
  Api api_;
  cudaStream_t stream_;
  Memory& memory_;
  std::list<Plan> plans_;  // the latest used first
};

}  // namespace

std::unique_ptr<Fourier> make_fourier(cudaStream_t stream, Memory& memory) {
  return std::make_unique<Cufft>(stream, memory);
}

}  // namespace gpuvec::cuda
