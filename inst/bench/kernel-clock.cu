// The time that the GPU spends in kernels, by CUPTI. It slows each launch, so run-programs.R turns
// it on only after its other measurements.
#include <cupti.h>

#include <cstdint>
#include <cstdlib>
#include <gpuvec.hpp>
#include <stdexcept>

namespace {

double nanoseconds = 0;

void require(CUptiResult status) {
  if (status != CUPTI_SUCCESS) throw std::runtime_error("CUPTI failed.");
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = std::size_t{8} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                          std::size_t filled) {
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    nanoseconds += static_cast<double>(kernel->end - kernel->start);
  }
  std::free(buffer);
}

}  // namespace

// Since its first call.
// [[gpuvec::export]]
double kernel_milliseconds() {
  static const CUptiResult registered = cuptiActivityRegisterCallbacks(lend_buffer, read_buffer);
  require(registered);
  require(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  require(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  return nanoseconds / 1e6;
}
