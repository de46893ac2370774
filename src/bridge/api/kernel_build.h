// Compiles a user's kernel, through the cache, and learns its parameters' types from the compiler.
#pragma once

#include <string>
#include <vector>

#include "bridge/runtime/call.h"
#include "gpuvec.h"

namespace gpuvec {

// From the number that inst/include/gpuvec/nvrtc/signature.h gives a type.
struct KernelParameter {
  enum class Kind { unsupported, number, whole, random, input, output };
  explicit KernelParameter(int code);

  Kind kind = Kind::unsupported;
  gpuvec_type type = GPUVEC_ANY;  // of a number, or of an array's elements
  i64 lowest = 0, highest = 0;    // of a whole number
};

struct BuiltKernel {
  std::string image, symbol, warnings;
  std::vector<KernelParameter> parameters;
};

// For the GPU in use or, with none, a common one. Throws Fault::compile_error.
BuiltKernel build_kernel(Call& call, const std::string& code, const std::string& name);

}  // namespace gpuvec
