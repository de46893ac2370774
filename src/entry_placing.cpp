// Entry points for gpu_run(): its state, its attempts, and the handles that it places.
#include <chrono>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "bridge/mask/listeners.h"
#include "bridge/mask/placed_call.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/object/placed.h"
#include "bridge/object/uploads.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/startup.h"
#include "core/runtime/host.h"
#include "cuda/backend.h"

using namespace gpuvec;
using Rcpp::Named;

// For the outermost run. Starting CUDA costs `start_seconds`.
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

// `context` has the user's call, and its caller protects it. NULL ends the attempt.
// [[Rcpp::export(rng = false)]]
void cpp_set_attempt(SEXP context) {
  placing().attempt = context == R_NilValue ? nullptr : context;
}

// [[Rcpp::export(rng = false)]]
double cpp_warning_mark() { return static_cast<double>(placing().causes); }

// With `settle`, the values since `mark` that may warn are computed first.
// [[Rcpp::export(rng = false)]]
bool cpp_withdraw_warnings(double mark, bool settle) {
  const auto since = static_cast<i64>(mark);
  if (settle && has_unsettled()) {
    Call::run(R_NilValue, [&](Call& call) {
      settle_kept(call.engine(), since);
      return R_NilValue;
    });
  }
  return Call::withdraw_warnings(since);
}

// [[Rcpp::export(rng = false)]]
bool cpp_may_place(double length, double nanoseconds) {
  const bool is_long = length >= static_cast<double>(least_placed()) && length <= R_XLEN_T_MAX;
  return is_long && may_place(static_cast<i64>(length), nanoseconds);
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

// A gpu_array with the values and all the attributes of `x`, for a version to work on.
// [[Rcpp::export(rng = false)]]
SEXP cpp_with_class(SEXP x) {
  return Call::run(R_NilValue, [&](Call& call) -> SEXP {
    NodePtr node = put_on_device(call, x, "x", type_of_operand(x));
    const Shield result(make_handle(std::move(node), TYPEOF(x)));
    copy_attributes(result, x);
    mark_as_gpu_array(result);
    call.work = 0;
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_without_class(SEXP x) {
  ++placing().tally.placed;
  return Call::run(R_NilValue, [&](Call& call) { return without_class(call, x); });
}

// Raises the warnings of the values computed so far. With `all`, it first computes those that may
// still warn, and then tells of the back end, if that is due.
// [[Rcpp::export(rng = false)]]
void cpp_raise_warnings(bool all) {
  Runtime* started = runtime_if_started();
  if (started == nullptr) return;
  const bool has_news = all && (has_unsettled() || started->must_announce_cpu);
  if (!has_news && started->engine.warnings.empty()) return;
  if (host::fork_generation() != placing().fork_generation) return;
  const bool must_announce_later = !all && std::exchange(started->must_announce_cpu, false);
  Call::run(R_NilValue, [&](Call& call) {
    Engine& engine = call.engine();
    started->must_announce_cpu = must_announce_later;
    if (all) settle_kept(engine);
    return R_NilValue;
  });
}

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
        Named("device_calls") = device_calls, Named("placed") = tally.placed,
        Named("before_start") = tally.before_start,
        Named("not_worth_upload") = tally.not_worth_upload,
        Named("above_ceiling") = tally.above_ceiling,
        Named("placed_seconds") = std::chrono::duration<double>(tally.time).count());
  });
}

// As the prompt prints a value.
// [[Rcpp::export(rng = false)]]
void cpp_print_value(SEXP x) {
  safely([x] {
    Rf_PrintValue(x);
    return R_NilValue;
  });
}
