// gpu_source() builds this because it lies beside larger.cuh.
#include <gpuvec_device.h>

#include "larger.cuh"

__device__ double larger(double a, double b) {
  if (gpuvec::is_na(a)) return gpuvec::is_nan(a) && gpuvec::is_na(b) ? b : a;
  return a > b ? a : b;
}
