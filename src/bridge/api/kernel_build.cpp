#include "bridge/api/kernel_build.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <sstream>

#include "bridge/runtime/startup.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/error.h"
#include "cuda/toolkit.h"

namespace gpuvec {
namespace {

// Both CUDA 12 and 13 compile for it.
constexpr int architecture_without_gpu = 80;

// The symbol holds each number as Li<digits>E.
std::vector<KernelParameter> parameters_in(const std::string& symbol) {
  std::vector<KernelParameter> parameters;
  for (auto at = symbol.find("Li"); at != std::string::npos; at = symbol.find("Li", at + 1)) {
    parameters.emplace_back(static_cast<int>(std::strtol(symbol.c_str() + at + 2, nullptr, 10)));
  }
  return parameters;
}

// A cached value is the two symbols, the warnings and the image. Zeros end the first three.
std::string pack(const cuda::Compiled& compiled) {
  return compiled.symbols[0] + '\0' + compiled.symbols[1] + '\0' + compiled.log + '\0' +
         compiled.image;
}

BuiltKernel unpack(const std::string& packed) {
  std::istringstream parts(packed);
  BuiltKernel built;
  std::string signature;
  for (std::string* part : {&built.symbol, &signature, &built.warnings}) {
    std::getline(parts, *part, '\0');
  }
  built.image.assign(std::istreambuf_iterator<char>(parts), {});
  built.parameters = parameters_in(signature);
  return built;
}

}  // namespace

KernelParameter::KernelParameter(int code) {
  constexpr int random = 7;
  if (code >= 100) {
    kind = code >= 200 ? Kind::input : Kind::output;
    type = static_cast<gpuvec_type>(code % 100);
  } else if (code >= 10) {
    kind = Kind::whole;
    const bool is_signed = code < 20;
    const int bits = std::clamp(8 * (code % 10) - (is_signed ? 1 : 0), 1, 63);
    highest = std::numeric_limits<i64>::max() >> (63 - bits);
    lowest = is_signed ? -highest - 1 : 0;
  } else if (code > 0) {
    kind = code == random ? Kind::random : Kind::number;
    if (code != random) type = static_cast<gpuvec_type>(code);
  }
}

BuiltKernel build_kernel(Call& call, const std::string& code, const std::string& name) {
  Engine& engine = call.engine();
  const UserCode* device = engine.backend->user_code();
  const int architecture = device != nullptr ? device->architecture() : architecture_without_gpu;
  std::string key = cuda::compiler_fingerprint(architecture);

  const Rcpp::List settings(call_r("kernel_settings", {Shield(make_string(code.c_str()))}));
  const cuda::CompileRequest request = {
      code,
      architecture,
      Rcpp::as<std::vector<std::string>>(settings["options"]),
      {"&" + name,
       "&gpuvec::detail::signature<gpuvec::detail::Codes<decltype(&" + name + ")>::type>"}};
  key += '\n' + Rcpp::as<std::string>(settings["build"]) + '\n' + name + '\n' + code;
  const DiskCache cache(Rcpp::as<bool>(settings["cached"]) ? runtime().cache_folder : "");
  if (const std::optional<std::string> found = cache.find(key)) return unpack(*found);

  const cuda::Compiled compiled = cuda::compile_source(request);
  ++engine.counts.compiles;
  if (!compiled.succeeded) {
    call_r("abort_compiling", {Shield(make_string(name.c_str())),
                               Shield(make_string(compiled.log.c_str())), Shield(call.r_call())});
  }
  const std::string packed = pack(compiled);
  cache.insert(key, packed);
  return unpack(packed);
}

}  // namespace gpuvec
