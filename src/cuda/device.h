// Finds the GPU, or says why there is none.
#pragma once

#include "cuda/backend.h"

namespace gpuvec::cuda {

struct Device {
  int index;
  int architecture;  // 90 for sm_90
  int processors;
};

// Makes the device current. A negative index means that the user named none.
Device open_device(int index);

// Loads the precompiled kernels. If the driver must first compile them, it says so beforehand, and
// notes in `cache` that it has.
void load_kernels(const Device& device, const DiskCache& cache, const Tell& tell);

DeviceDescription describe_device(const Device& device);

Versions find_versions();

}  // namespace gpuvec::cuda
