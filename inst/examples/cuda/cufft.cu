// Calls cuFFT on a resident array, in the array's own precision.
//
//   gpu_source("cufft.cu")
//   direct_fft(as_gpu(z)); direct_fft(as_gpu(z, "single"), inverse = TRUE)
#include <cufft.h>

#include <gpuvec.hpp>

namespace {

class Plan {
 public:
  Plan(long long length, cufftType type) : Plan() {
    std::size_t bytes = 0;
    gpuvec::check(cufftSetAutoAllocation(handle_, 0), "cuFFT");
    gpuvec::check(
        cufftMakePlanMany64(handle_, 1, &length, nullptr, 1, 0, nullptr, 1, 0, type, 1, &bytes),
        "Planning");
    workspace_ = gpuvec::Buffer<char>(bytes + 1);
    gpuvec::check(cufftSetWorkArea(handle_, workspace_.data()), "cuFFT");
    gpuvec::check(cufftSetStream(handle_, gpuvec::stream()), "cuFFT");
  }
  // The transform reads the plan's tables until it ends.
  ~Plan() {
    cudaDeviceSynchronize();
    cufftDestroy(handle_);
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  cufftHandle handle() const { return handle_; }

 private:
  // Once this has run, the destructor will, even if planning fails.
  Plan() { gpuvec::check(cufftCreate(&handle_), "cuFFT"); }

  cufftHandle handle_ = 0;
  gpuvec::Buffer<char> workspace_;
};

template <class Complex, class Execute>
gpuvec::Value transform(gpuvec::Value z, bool inverse, cufftType type, Execute execute) {
  const auto input = z.as<gpuvec::Array<const Complex>>();
  const auto output = gpuvec::make_vector<Complex>(input.size());
  if (input.size() == 0) return output;
  const Plan plan(input.size(), type);
  // Between complex arrays cuFFT leaves its input alone, although it asks for a writable one.
  gpuvec::check(execute(plan.handle(), const_cast<Complex*>(input.data()), output.data(),
                        inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
                "The transform");
  return output;
}

}  // namespace

// [[gpuvec::export]]
gpuvec::Value direct_fft(gpuvec::Value z, bool inverse = false) {
  return z.type() == GPUVEC_SINGLE_COMPLEX
             ? transform<float2>(z, inverse, CUFFT_C2C, cufftExecC2C)
             : transform<double2>(z, inverse, CUFFT_Z2Z, cufftExecZ2Z);
}
