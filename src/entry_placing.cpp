// Entry points for gpu_run(): its state, its attempts, and the handles that it places.
#include <chrono>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "bridge/mask/attempt.h"
#include "bridge/mask/listeners.h"
#include "bridge/mask/placed_call.h"
#include "bridge/object/placed.h"
#include "bridge/object/uploads.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/startup.h"
#include "core/runtime/host.h"
#include "cuda/backend.h"

using namespace gpuvec;
using Rcpp::Named;

// Begins the outermost run. Starting CUDA costs `start_seconds`.
// [[Rcpp::export(rng = false)]]
void cpp_begin_placing(double start_seconds) {
  Placing& state = placing();
  state.is_on = true;
  state.fork_generation = host::fork_generation();
  state.start_cost = cuda::is_built() ? start_seconds * 1e9 : 0;
  state.ceiling = std::numeric_limits<i64>::max();
  expect_masked_code();
}

// [[Rcpp::export(rng = false)]]
void cpp_end_placing() {
  placing().is_on = false;
  placing().only_read.clear();
  open_upload_cache(false);
  drop_unsettled();
}

// [[Rcpp::export(rng = false)]]
void cpp_set_only_read(SEXP names) {
  std::vector<SEXP>& symbols = placing().only_read;
  symbols.clear();
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    symbols.push_back(Rf_installChar(STRING_ELT(names, k)));
  }
}

// [[Rcpp::export(rng = false)]]
bool cpp_open_upload_cache(bool is_open) { return open_upload_cache(is_open); }

// The wrapper protects `context`. NULL ends the attempt.
// [[Rcpp::export(rng = false)]]
void cpp_set_attempt(SEXP context) {
  placing().attempt = context == R_NilValue ? nullptr : context;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_attempt() { return placing().attempt != nullptr ? placing().attempt : R_NilValue; }

// [[Rcpp::export(rng = false)]]
SEXP cpp_call_guarded() { return call_guarded(); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_attempt_function(SEXP work, SEXP context, SEXP package) {
  return attempt_function(work, context, package);
}

// [[Rcpp::export(rng = false)]]
double cpp_least_placed() { return static_cast<double>(least_placed()); }

// [[Rcpp::export(rng = false)]]
void cpp_lower_least_placed(double length) { placing().lowered_least = length; }

// [[Rcpp::export(rng = false)]]
bool cpp_is_placing() { return placing().is_on; }

// [[Rcpp::export(rng = false)]]
bool cpp_may_place(double length, double nanoseconds) {
  const bool is_long = length >= static_cast<double>(least_placed()) && length <= R_XLEN_T_MAX;
  return is_long && may_place(static_cast<i64>(length), nanoseconds);
}

// [[Rcpp::export(rng = false)]]
double cpp_left_to_r() { return placing().left_to_r; }

// Work that is sure to come, and to outlast the back end's start, need not wait its turn.
// [[Rcpp::export(rng = false)]]
void cpp_foresee_work(double nanoseconds) {
  if (nanoseconds >= placing().start_cost) placing().left_to_r += nanoseconds;
}

// [[Rcpp::export(rng = false)]]
bool cpp_may_place_assignment(SEXP package) { return may_place_assignment(package); }

// [[Rcpp::export(rng = false)]]
void cpp_note_trouble(const std::string& fault, const std::string& message, double length) {
  note_trouble(fault, message, static_cast<i64>(length));
}

// The message of the first failure since the last call that made work go on in R, or "".
// [[Rcpp::export(rng = false)]]
std::string cpp_take_trouble() { return std::exchange(placing().trouble, {}); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_with_class(SEXP x) {
  return Call::run(R_NilValue, [&](Call& call) { return with_class(call, x); });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_without_class(SEXP x) {
  return Call::run(R_NilValue, [&](Call& call) { return without_class(call, x); });
}

// [[Rcpp::export(rng = false)]]
void cpp_raise_warnings() { raise_placed_warnings(true); }

// [[Rcpp::export(rng = false)]]
void cpp_bring_placed_to_host() {
  Call::run_within_r([](Call& call) {
    if (call.engine().backend->shares_host_memory()) return R_NilValue;
    bring_placed_to_host(call);
    return R_NilValue;
  });
}

// The counts that gpu_profile() gives a statement. With `wait`, the device first finishes its work.
// It never starts the back end.
// [[Rcpp::export(rng = false)]]
SEXP cpp_placing_counts(bool wait) {
  return Call::run(R_NilValue, [&](Call& /*call*/) -> SEXP {
    const Runtime* started = runtime_if_started();
    if (started != nullptr && wait) started->engine.backend->wait();
    const Placing::Tally& tally = placing().tally;
    return Rcpp::NumericVector::create(
        Named("launches") = started != nullptr ? started->engine.counts.launches : 0,
        Named("uploads") = started != nullptr ? started->engine.counts.uploads : 0,
        Named("compiles") = started != nullptr ? started->engine.backend->compiles() : 0,
        Named("device_calls") = device_calls, Named("placed") = tally.placed,
        Named("before_start") = tally.before_start,
        Named("not_worth_upload") = tally.not_worth_upload,
        Named("above_ceiling") = tally.above_ceiling,
        Named("placed_seconds") = std::chrono::duration<double>(tally.time).count());
  });
}

// Prints a value as the prompt does.
// [[Rcpp::export(rng = false)]]
void cpp_print_value(SEXP x) {
  safely([x] {
    Rf_PrintValue(x);
    return R_NilValue;
  });
}
