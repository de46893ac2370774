// Stands in for src/cuda/shared_library.h, and prints a claim for each function that is looked up.
#pragma once

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdio>
#include <string>
#include <typeinfo>

#include "config.h"
#include "core/runtime/error.h"
#include "core/runtime/memory.h"
#include "cuda/status.h"

namespace gpuvec::cuda {

// Every call succeeds.
template <class Function>
struct Idle;

template <class Result, class... Parameters>
struct Idle<Result(Parameters...)> {
  static Result call(Parameters...) { return {}; }
};

inline void StatusCheck::operator()(int) const {}
inline bool is_usable() noexcept { return false; }

struct SharedLibrary {
  static SharedLibrary of_toolkit(const std::string&) { return {}; }

  template <class Function>
  Function* find(const char* symbol) const {
    const char* type = abi::__cxa_demangle(typeid(Function).name(), nullptr, nullptr, nullptr);
    std::printf("static_assert(agrees<%s, decltype(%s)>, \"%s\");\n", type, symbol, symbol);
    return Idle<Function>::call;
  }

  // Older headers lack these.
  template <class Function>
  Function* find_optional(const char* symbol) const {
    return CUDART_VERSION >= 12040 ? find<Function>(symbol) : nullptr;
  }
};

}  // namespace gpuvec::cuda

#define GPUVEC_IMPORT(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name)
