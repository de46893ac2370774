// Finds the GPU, or says why there is none.
#pragma once

#include "core/runtime/backend.h"

namespace gpuvec::cuda {

struct Device {
  int index;
  int architecture;  // 90 for sm_90
  int processors;
};

// Makes the device current. A negative index means that the user named none.
Device open_device(int index);

DeviceDescription describe_device(const Device& device);

Versions find_versions();

}  // namespace gpuvec::cuda
