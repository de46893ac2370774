// Entry points that report on the back end, and on its memory and counts.
#include "bridge/runtime/call.h"
#include "bridge/runtime/collector.h"
#include "bridge/runtime/startup.h"
#include "core/runtime/background.h"
#include "core/runtime/error.h"
#include "core/runtime/host.h"
#include "cuda/backend.h"

using namespace gpuvec;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
void cpp_check_interrupt() { R_CheckUserInterrupt(); }

// Starts the back end without announcing it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_backend(SEXP r_call) {
  return Call::run(r_call, [](Call& /*call*/) {
    Backend& backend = *runtime().engine.backend;
    backend.require_usable();
    return make_string(backend.name());
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_info(bool with_versions, SEXP r_call) {
  return Call::run(r_call, [&](Call& /*call*/) -> SEXP {
    Runtime& started = runtime();
    started.must_announce_cpu = false;  // The result says it.
    Backend& backend = *started.engine.backend;
    backend.require_usable();
    const DeviceDescription device = backend.describe();
    Rcpp::CharacterVector versions;
    for (const auto& [name, version] : with_versions ? backend.versions() : Versions())
      versions.push_back(version, name);
    return Rcpp::List::create(
        Named("backend") = backend.name(), Named("reason") = started.why_cpu,
        Named("device") = device.name,
        Named("device_index") = device.index < 0 ? NA_INTEGER : device.index,
        Named("compute_capability") = device.capability,
        Named("double_slowdown") = device.index < 0 ? NA_INTEGER : device.double_slowdown,
        Named("total_memory") = static_cast<double>(backend.memory().total),
        Named("other_gpus") = device.other_gpus, Named("versions") = versions,
        Named("threads") = started.threads.size(), Named("cache") = started.cache_folder);
  });
}

// What gpu_bind_workers() needs, without starting the back end that the setting `backend` names.
// [[Rcpp::export(rng = false)]]
SEXP cpp_describe_process(const std::string& backend, SEXP r_call) {
  return Call::run(r_call, [&](Call& /*call*/) -> SEXP {
    Runtime* started = runtime_if_started();
    if (started != nullptr) started->engine.backend->require_usable();
    const int device = started != nullptr ? started->engine.backend->describe().index : -1;
    std::vector<std::string> gpus;
    try {
      if (started != nullptr ? device >= 0 : backend != "cpu") gpus = cuda::identify_gpus();
    } catch (const Error& error) {
      if (error.fault() != Fault::no_device) throw;
      if (backend == "cuda") runtime();  // Raises the usual error.
    }
    return Rcpp::List::create(Named("started") = started != nullptr, Named("device") = device,
                              Named("gpus") = gpus, Named("cores") = host::usable_cores());
  });
}

// [[Rcpp::export(rng = false)]]
void cpp_renew_memory_limit(SEXP r_call) {
  Call::run(r_call, [](Call& /*call*/) {
    renew_memory_limit();
    return R_NilValue;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_collections() {
  const Collections made = collections_made();
  return Rcpp::NumericVector::create(Named("count") = made.count, Named("seconds") = made.seconds);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_sabotage_memory(double first, double last) {
  return Call::run(R_NilValue, [&](Call& call) {
    Memory& memory = call.engine().memory;
    return Rcpp::wrap(
        static_cast<double>(memory.sabotage(static_cast<i64>(first), static_cast<i64>(last))));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_limit_launches(double additions) {
  return Call::run(R_NilValue, [&](Call& call) {
    Backend& backend = *call.engine().backend;
    return Rcpp::wrap(static_cast<double>(backend.limit_launches(static_cast<i64>(additions))));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_memory(bool reset_peak, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    Memory& memory = call.engine().memory;
    const DeviceMemory device = call.engine().backend->memory();
    if (reset_peak) memory.reset_peak();
    return Rcpp::List::create(Named("used") = static_cast<double>(memory.used()),
                              Named("reserved") = static_cast<double>(device.reserved),
                              Named("peak") = static_cast<double>(memory.peak()),
                              Named("limit") = static_cast<double>(memory.limit()),
                              Named("free") = static_cast<double>(device.free));
  });
}

// [[Rcpp::export(rng = false)]]
void cpp_gc(SEXP r_call) {
  Call::run(r_call, [](Call& call) {
    collect_everything(call.engine().memory);
    call.engine().backend->drop_caches();
    return R_NilValue;
  });
}

// Waits for the device first, so that the counts and a clock read after them agree.
// [[Rcpp::export(rng = false)]]
SEXP cpp_counts(SEXP r_call) {
  return Call::run(r_call, [](Call& call) -> SEXP {
    Backend& backend = *call.engine().backend;
    Counts& counts = call.engine().counts;
    call.engine().wait();
    --counts.waits;  // That one is the profile's own.
    return Rcpp::NumericVector::create(
        Named("launches") = counts.launches,
        Named("compiles") = backend.compiles() + counts.compiles, Named("waits") = counts.waits,
        Named("uploads") = counts.uploads, Named("downloads") = counts.downloads,
        Named("bytes_up") = counts.bytes_up, Named("bytes_down") = counts.bytes_down);
  });
}

// For benchmarks.
// [[Rcpp::export(rng = false)]]
double cpp_seconds_waited() {
  const Runtime* started = runtime_if_started();
  return started != nullptr ? started->engine.backend->seconds_waited() : 0;
}

// Until the kernels that are being compiled are ready. It returns how many the process has left to
// other threads. For benchmarks and tests.
// [[Rcpp::export(rng = false)]]
int cpp_await_kernels() {
  background::finish();
  return background::started();
}
