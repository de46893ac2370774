// Part of gpuvec.hpp: the call in progress, and its failures.
#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <utility>

#include "../gpuvec.h"

// Otherwise the loader would merge these statics among all libraries that include this header.
#define GPUVEC_PRIVATE __attribute__((visibility("hidden")))

namespace gpuvec {

// gpuvec has recorded why. It unwinds your code; catching it does not undo the failure.
class Failure : public std::exception {
 public:
  const char* what() const noexcept override { return "A call of gpuvec failed."; }
};

// Throw it for an error of class gpuvec_unsupported.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

struct Current {
  gpuvec_call* call;
  unsigned long long number;
};

GPUVEC_PRIVATE inline const gpuvec_api* api = nullptr;
GPUVEC_PRIVATE inline Current current = {nullptr, 0};
GPUVEC_PRIVATE inline unsigned long long calls_begun = 0;

template <class Function, class... Arguments>
GPUVEC_PRIVATE void ask(Function gpuvec_api::*function, Arguments... arguments) {
  if (current.call == nullptr) throw std::logic_error("gpuvec was used outside gpuvec::run().");
  if ((api->*function)(current.call, arguments...) != 0) throw Failure();
}

template <class Body>
void catch_all(gpuvec_call* call, Body& body, SEXP& result) noexcept {
  try {
    result = body();
  } catch (const Unsupported& error) {
    api->fail(call, GPUVEC_UNSUPPORTED, error.what());
  } catch (const std::invalid_argument& error) {
    api->fail(call, GPUVEC_BAD_ARGUMENT, error.what());
  } catch (const std::bad_alloc& error) {
    api->fail(call, GPUVEC_OUT_OF_MEMORY, error.what());
  } catch (const std::exception& error) {
    api->fail(call, GPUVEC_USER_ERROR, error.what());
  } catch (...) {
    api->fail(call, GPUVEC_USER_ERROR, "The code threw something other than a std::exception.");
  }
}

template <class Body>
SEXP attempt(const char* name, gpuvec_needs needs, Body body) {
  if (api == nullptr) api = gpuvec_connect();
  gpuvec_call* call = api->begin(GPUVEC_API_VERSION, name, needs);
  SEXP result = nullptr;
  if (api->failed(call) == 0) {
    const Current outer = std::exchange(current, {call, ++calls_begun});
    catch_all(call, body, result);
    current = outer;
#ifdef __CUDACC__
    // This library has its own CUDA runtime, which alone knows of a launch that was refused.
    void* stream = nullptr;
    const int status = cudaGetLastError();
    if (api->stream(call, &stream) == 0 && stream != nullptr) api->check_cuda(call, status);
#endif
  }
  return api->end(call, result);
}

}  // namespace detail

// Throws if the user has interrupted. Call it now and then in a long loop.
GPUVEC_PRIVATE inline void check_interrupt() { detail::ask(&gpuvec_api::poll); }

}  // namespace gpuvec
