// A typed view of gpuvec.h, for C++17. See ?`gpuvec-api`. With Rcpp, include that first.
//
// Everything here but Buffer's destructor needs a call in progress, which gpuvec::run() or
// gpu_source() starts. Failures are exceptions, and become R errors there.
#pragma once

#include "gpuvec/arrays.hpp"
#include "gpuvec/call.hpp"
#include "gpuvec/device.hpp"
#include "gpuvec/values.hpp"

namespace gpuvec {

// Runs `body`, and returns its result as an R value. It raises an R error if that fails: under
// Rcpp by an exception, and otherwise by a jump, so the caller must own nothing then.
template <class Body>
SEXP run(const char* name, Body&& body, gpuvec_needs needs = GPUVEC_GPU_ONLY) {
  SEXP outcome = detail::attempt(name, needs, [&]() -> SEXP {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return R_NilValue;
    } else {
      return Value(body()).object();
    }
  });
#ifdef RCPP_VERSION
  const Rcpp::Shield<SEXP> kept(outcome);
  return Rcpp::Rcpp_fast_eval(outcome, R_BaseEnv);
#else
  return gpuvec_deliver(outcome);
#endif
}

}  // namespace gpuvec
