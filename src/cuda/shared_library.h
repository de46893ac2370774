// Libraries opened at first use, so that the package loads where they are absent.
#pragma once

#include <dlfcn.h>

#include <string>

#include "config.h"
#include "core/runtime/error.h"

namespace gpuvec::cuda {

// Never closed.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name)
      : name_(name), handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
      throw Error(Fault::unsupported, "Cannot load " + name + ": " + dlerror() + ".");
    }
  }

  // A compute node may keep its toolkit elsewhere, so the loader's own folders come second.
  static SharedLibrary of_toolkit(const std::string& name) {
    try {
      return SharedLibrary(GPUVEC_LIBRARY_FOLDER "/" + name);
    } catch (const Error&) {
      return SharedLibrary(name);
    }
  }

  // The function with this symbol, or null if this version of the library lacks it.
  template <class Function>
  Function* find_optional(const char* symbol) const {
    return reinterpret_cast<Function*>(dlsym(handle_, symbol));
  }

  template <class Function>
  Function* find(const char* symbol) const {
    auto* function = find_optional<Function>(symbol);
    if (function == nullptr) throw Error(Fault::unsupported, name_ + " lacks " + symbol + ".");
    return function;
  }

 private:
  std::string name_;
  void* handle_;
};

// Declares a member for a function that returns a status, after a SharedLibrary named `library`.
#define GPUVEC_IMPORT(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name)

}  // namespace gpuvec::cuda
