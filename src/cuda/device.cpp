#include "cuda/device.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>

#include "config.h"
#include "core/runtime/error.h"
#include "cuda/interpreter.h"
#include "cuda/nvrtc.h"
#include "cuda/shared_library.h"
#include "cuda/status.h"

namespace gpuvec::cuda {
namespace {

std::string format_version(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

int attribute(cudaDeviceAttr name, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, device), "reading the device's attributes");
  return value;
}

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties = {};
  check(cudaGetDeviceProperties(&properties, device), "reading the device's properties");
  return properties;
}

std::string name_of_device(int device) { return properties_of(device).name; }

std::string library_version(const std::string& prefix, const char* file) {
  try {
    const auto property =
        SharedLibrary::of_toolkit(file).find<int(int, int*)>((prefix + "GetProperty").c_str());
    std::string version;
    for (const int part : {0, 1, 2}) {
      int number = 0;
      if (property(part, &number) != 0) return "unknown";
      version += (part > 0 ? "." : "") + std::to_string(number);
    }
    return version;
  } catch (const Error&) {
    return "not found";
  }
}

[[noreturn]] void refuse(const std::string& reason) {
  cudaGetLastError();
  throw Error(Fault::no_device, reason);
}

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  if (driver_version() == 0) refuse("no NVIDIA driver is installed");
  if (status == cudaSuccess || status == cudaErrorNoDevice) refuse("no GPU is visible");
  if (status == cudaErrorInsufficientDriver) {
    refuse("the NVIDIA driver supports CUDA " + format_version(driver_version()) +
           ", but gpuvec was built with CUDA " GPUVEC_CUDA_VERSION
           "; update the driver, or reinstall with an older toolkit, as gpu_setup() does");
  }
  refuse("CUDA did not start: " + describe_status(status));
}

// Code for one architecture runs on the later ones of its generation. PTX serves all that follow.
bool needs_ptx(int architecture) {
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  if (forced != nullptr && forced[0] == '1') return true;
  std::istringstream list(GPUVEC_ARCHITECTURES);
  int newest = 0;
  for (int built = 0; list >> built; newest = built) {
    if (built / 10 == architecture / 10 && built <= architecture) return false;
  }
  return newest < architecture;
}

std::string remedy_for(int architecture) {
  constexpr int oldest = CUDART_VERSION >= 13000 ? 75 : 50;
  if (architecture >= oldest) return "reinstall with CUDA_ARCH=" + std::to_string(architecture);
  if (architecture < 50) return "no toolkit that gpuvec can use supports so old a card";
  return "CUDA " GPUVEC_CUDA_VERSION
         " does not support this card, so reinstall with CUDA 12, as gpu_setup() does";
}

}  // namespace

std::vector<std::string> identify_gpus() {
  claim_process();
  std::vector<std::string> identifiers;
  for (int device = 0, count = count_devices(); device < count; ++device) {
    const cudaUUID_t uuid = properties_of(device).uuid;
    identifiers.push_back(digest(std::string(uuid.bytes, sizeof(uuid.bytes))));
  }
  return identifiers;
}

Device open_device(int index) {
  claim_process();
  const int count = count_devices();
  if (index >= count) {
    throw Error(Fault::bad_setting, "`GPUVEC_DEVICE` must be from 0 to " +
                                        std::to_string(count - 1) + " on this host, not \"" +
                                        std::to_string(index) + "\".");
  }
  index = std::max(index, 0);
  const std::string gpu = "GPU " + std::to_string(index);
  if (const cudaError_t status = cudaSetDevice(index); status != cudaSuccess) {
    if (status == cudaErrorMemoryAllocation) refuse("the GPU's memory is full");
    refuse(gpu + " cannot be opened: " + describe_status(status));
  }
  const int architecture = 10 * attribute(cudaDevAttrComputeCapabilityMajor, index) +
                           attribute(cudaDevAttrComputeCapabilityMinor, index);
  if (attribute(cudaDevAttrMemoryPoolsSupported, index) == 0) {
    refuse(gpu + " has no memory pools, which gpuvec needs and some virtual GPUs lack");
  }
  return {index, architecture, attribute(cudaDevAttrMultiProcessorCount, index)};
}

void load_kernels(const Device& device, const DiskCache& cache, const Tell& tell) {
  const std::string own = std::to_string(device.architecture);
  const std::string key = "ptx " GPUVEC_ARCHITECTURES " on " + own + ", driver " +
                          std::to_string(driver_version()) + ", CUDA " GPUVEC_CUDA_VERSION;
  const bool is_slow = needs_ptx(device.architecture) && !cache.find(key);
  if (is_slow) {
    tell(
        "the driver is compiling gpuvec's kernels for this GPU, which can take a minute, "
        "once. "
        "Installing with CUDA_ARCH=" +
        own + ", by a toolkit that knows it, avoids that.");
  }
  const cudaError_t status = find_interpreter();
  if (status == cudaErrorMemoryAllocation) check(status, "loading the kernels");
  if (status != cudaSuccess) {
    refuse("GPU " + std::to_string(device.index) +
           " cannot run kernels built for architectures " GPUVEC_ARCHITECTURES ": " +
           describe_status(status) + "; " + remedy_for(device.architecture));
  }
  if (is_slow) cache.insert(key, "done");
}

DeviceDescription describe_device(const Device& device) {
  DeviceDescription description;
  description.name = name_of_device(device.index);
  description.index = device.index;
  description.capability =
      std::to_string(device.architecture / 10) + "." + std::to_string(device.architecture % 10);
  description.double_slowdown =
      attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device.index);
  for (int other = 0, count = count_devices(); other < count; ++other) {
    if (other == device.index) continue;
    description.other_gpus.push_back(std::to_string(other) + ": " + name_of_device(other));
  }
  return description;
}

Versions find_versions() {
  Versions versions = {{"driver", format_version(driver_version())},
                       {"runtime", format_version(CUDART_VERSION)}};
  try {
    versions.emplace_back("nvrtc", nvrtc::version());
  } catch (const Error&) {
    versions.emplace_back("nvrtc", "not found");
  }
  for (const auto& [prefix, file] : {std::pair{"cublas", GPUVEC_CUBLAS_NAME},
                                     {"cusolver", GPUVEC_CUSOLVER_NAME},
                                     {"cusparse", GPUVEC_CUSPARSE_NAME},
                                     {"cufft", GPUVEC_CUFFT_NAME},
                                     {"curand", GPUVEC_CURAND_NAME}}) {
    versions.emplace_back(prefix, library_version(prefix, file));
  }
  return versions;
}

}  // namespace gpuvec::cuda
