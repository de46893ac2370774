// The toolkit that configure found, for compiling users' code. It needs no GPU. In a build without
// one, these throw Fault::unsupported.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace gpuvec::cuda {

// The values that inst/tools/find-cuda.sh chose, under its names.
std::vector<std::pair<std::string, std::string>> describe_toolkit();

struct CompileRequest {
  std::string source;
  int architecture;  // 90 for sm_90
  // NOLINTBEGIN(readability-redundant-member-init): without them, leaving these out warns.
  std::vector<std::string> options = {};
  // Instances of __global__ functions, as C++ expressions, whose symbols are wanted.
  std::vector<std::string> names = {};
  // NOLINTEND(readability-redundant-member-init)
};

struct Compiled {
  bool succeeded;
  std::string log;
  // A cubin, or PTX if the architecture is newer than the compiler.
  std::string image;
  std::vector<std::string> symbols;
};

Compiled compile_source(const CompileRequest& request);

// All that decides compile_source()'s result, apart from the request's other fields. Loading NVRTC
// can take a second, so this avoids it.
std::string compiler_fingerprint(int architecture);

}  // namespace gpuvec::cuda
