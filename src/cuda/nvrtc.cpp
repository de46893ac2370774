#include "cuda/nvrtc.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "config.h"
#include "core/runtime/disk_cache.h"
#include "cuda/shared_library.h"
#include "cuda/toolkit.h"

namespace gpuvec::cuda {
namespace {

struct Header {
  const char* name;
  const char* text;
};

// The same files that nvcc compiled, so both kinds of kernel run one definition.
const std::vector<Header>& headers() {
  static const std::vector<Header> embedded = {
#include "cuda/embedded_headers.inc"
  };
  return embedded;
}

// R's arithmetic rounds after every operation.
constexpr std::array common_options = {"--std=c++17", "--fmad=false"};

SharedLibrary open_library() {
  // NVRTC opens its built-ins by name, and finds them off the search path only if loaded.
  dlopen(GPUVEC_NVRTC_BUILTINS, RTLD_NOW | RTLD_LOCAL);
  return SharedLibrary::of_toolkit(GPUVEC_NVRTC_NAME);
}

// Declared here because nvrtc.h is an optional part of a toolkit. A status of 0 is success.
using Handle = void*;
struct Api {
  SharedLibrary library = open_library();
  GPUVEC_IMPORT(nvrtcVersion, int*, int*);
  GPUVEC_IMPORT(nvrtcGetNumSupportedArchs, int*);
  GPUVEC_IMPORT(nvrtcGetSupportedArchs, int*);
  GPUVEC_IMPORT(nvrtcCreateProgram, Handle*, const char*, const char*, int, const char* const*,
                const char* const*);
  GPUVEC_IMPORT(nvrtcDestroyProgram, Handle*);
  GPUVEC_IMPORT(nvrtcAddNameExpression, Handle, const char*);
  GPUVEC_IMPORT(nvrtcGetLoweredName, Handle, const char*, const char**);
  GPUVEC_IMPORT(nvrtcCompileProgram, Handle, int, const char* const*);
  GPUVEC_IMPORT(nvrtcGetProgramLogSize, Handle, std::size_t*);
  GPUVEC_IMPORT(nvrtcGetProgramLog, Handle, char*);
  GPUVEC_IMPORT(nvrtcGetCUBINSize, Handle, std::size_t*);
  GPUVEC_IMPORT(nvrtcGetCUBIN, Handle, char*);
  GPUVEC_IMPORT(nvrtcGetPTXSize, Handle, std::size_t*);
  GPUVEC_IMPORT(nvrtcGetPTX, Handle, char*);
  const char* (*nvrtcGetErrorString)(int) = library.find<const char*(int)>("nvrtcGetErrorString");
};

const Api& api() {
  static const auto* const loaded = new Api;
  return *loaded;
}

void check(int status) {
  if (status == 0) return;
  throw Error(Fault::cuda_error,
              std::string("NVRTC failed: ") + api().nvrtcGetErrorString(status) + ".");
}

std::string read(Handle program, int (*get_size)(Handle, std::size_t*), int (*get)(Handle, char*)) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(get(program, bytes.data()));
  return bytes;
}

// The newest that this NVRTC knows and the device can run.
int nearest_architecture(int architecture) {
  int count = 0;
  check(api().nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  check(api().nvrtcGetSupportedArchs(known.data()));
  int nearest = 0;
  for (const int candidate : known) {
    if (candidate <= architecture) nearest = std::max(nearest, candidate);
  }
  return nearest == 0 ? architecture : nearest;
}

std::string compiler_identity() {
  struct stat file = {};
  if (stat(GPUVEC_LIBRARY_FOLDER "/" GPUVEC_NVRTC_NAME, &file) != 0) return nvrtc::version();
  return GPUVEC_CUDA_VERSION " " + std::to_string(file.st_size) + " " +
         std::to_string(file.st_mtime);
}

}  // namespace

std::string nvrtc::version() {
  int major = 0;
  int minor = 0;
  check(api().nvrtcVersion(&major, &minor));
  return std::to_string(major) + "." + std::to_string(minor);
}

std::string compiler_fingerprint(int architecture) {
  std::string included;
  for (const Header& header : headers()) included += header.text;
  std::string text = "nvrtc " + compiler_identity() + " sm_" + std::to_string(architecture);
  for (const char* option : common_options) text += std::string(" ") + option;
  return text + " headers " + digest(included);
}

Compiled compile_source(const CompileRequest& request) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  Handle program = nullptr;
  check(api().nvrtcCreateProgram(&program, request.source.c_str(), "kernel.cu",
                                 static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<Handle, int (*)(Handle*)> owner(&program, api().nvrtcDestroyProgram);

  for (const std::string& name : request.names) {
    check(api().nvrtcAddNameExpression(program, name.c_str()));
  }

  const int nearest = nearest_architecture(request.architecture);
  const bool native = nearest == request.architecture;
  const std::string target = (native ? "-arch=sm_" : "-arch=compute_") + std::to_string(nearest);
  std::vector<const char*> options(common_options.begin(), common_options.end());
  options.push_back(target.c_str());
  for (const std::string& option : request.options) options.push_back(option.c_str());
  const int status =
      api().nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  Compiled compiled = {status == 0, {}, {}, {}};
  compiled.log = read(program, api().nvrtcGetProgramLogSize, api().nvrtcGetProgramLog);
  if (!compiled.log.empty()) compiled.log.pop_back();  // the closing zero
  if (status != 0) {
    if (compiled.log.empty()) check(status);
    return compiled;
  }
  compiled.image = native ? read(program, api().nvrtcGetCUBINSize, api().nvrtcGetCUBIN)
                          : read(program, api().nvrtcGetPTXSize, api().nvrtcGetPTX);
  for (const std::string& name : request.names) {
    const char* symbol = nullptr;
    check(api().nvrtcGetLoweredName(program, name.c_str(), &symbol));
    compiled.symbols.emplace_back(symbol);
  }
  return compiled;
}

std::string nvrtc::compile(const std::string& source, int architecture) {
  Compiled compiled = compile_source({source, architecture});
  if (!compiled.succeeded) throw Error(Fault::cuda_error, "NVRTC failed.\n" + compiled.log);
  return std::move(compiled.image);
}

}  // namespace gpuvec::cuda
