// What users' own CUDA needs from a back end. The CPU has none of it.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "core/linalg/routines.h"

namespace gpuvec {

struct LaunchShape {
  std::array<u32, 3> grid = {1, 1, 1}, block = {1, 1, 1};
  u32 shared_bytes = 0;
};

// Within the device, of whole elements.
struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
};

class LoadedKernel : public Routines {
 public:
  // The most threads in a block, and bytes of dynamic shared memory, that it can be given.
  virtual u32 max_threads() const = 0;
  virtual u32 max_shared_bytes() const = 0;
  // Makes the copies first. `arguments` holds the address of each. The grid may be empty.
  virtual void launch(const std::vector<Copy>& copies, const LaunchShape& shape,
                      void** arguments) = 0;
};

enum class Library { cublas, cusolver, cusparse };

// A fault of the GPU shows later than its launch, so work has a `name` for that error to give.
class UserCode : public Routines {
 public:
  // 90 for sm_90.
  virtual int architecture() const = 0;
  // False once users' destructors could only fail or hang.
  virtual bool is_usable() const noexcept = 0;

  virtual std::unique_ptr<LoadedKernel> load(const std::string& image, const std::string& symbol,
                                             const std::string& name) = 0;
  // Not the handle that gpuvec uses itself, so that users' settings cannot change its results.
  // `cuda_version` is the user's CUDART_VERSION, or 0.
  virtual void* handle(Library library, int cuda_version) = 0;

  // Throws unless `status`, a cudaError_t that the work met, is success.
  virtual void check(int status, const std::string& name) = 0;
  // Waits for the work, whichever stream it is in.
  virtual void finish(const std::string& name) = 0;
};

}  // namespace gpuvec
