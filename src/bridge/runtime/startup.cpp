#include "bridge/runtime/startup.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "bridge/runtime/console.h"
#include "bridge/runtime/r_api.h"
#include "core/runtime/error.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

namespace gpuvec {
namespace {

Runtime* started = nullptr;

// The settings, as read_settings() in R/device-settings.R checked them.
struct Settings {
  explicit Settings(const Rcpp::List& values)
      : backend(Rcpp::as<std::string>(values["backend"])),
        cache_folder(Rcpp::as<std::string>(values["cache"])),
        compile(parse_compile_policy(Rcpp::as<std::string>(values["compile"]))),
        device(Rcpp::as<int>(values["device"])),
        threads(Rcpp::as<int>(values["threads"])),
        limit_bytes(Rcpp::as<double>(values["limit_bytes"])),
        limit_share(Rcpp::as<double>(values["limit_share"])) {}

  std::size_t memory_limit(Backend& chosen) const {
    const auto total = static_cast<double>(chosen.memory().total);
    return static_cast<std::size_t>(std::min(limit_bytes, limit_share * total));
  }

  std::string backend, cache_folder;
  CompilePolicy compile;
  int device, threads;
  double limit_bytes, limit_share;
};

void tell(const std::string& text) { call_r("note", {Shield(make_string(text.c_str()))}); }

std::unique_ptr<Backend> choose_backend(const Settings& settings, ThreadPool& threads,
                                        std::string& why_cpu) {
  why_cpu = "GPUVEC_BACKEND is \"cpu\"";
  if (settings.backend == "cpu") return cpu::make_backend(threads);
  try {
    why_cpu.clear();
    return cuda::make_backend(settings.device, DiskCache(settings.cache_folder), threads, tell);
  } catch (const Error& error) {
    if (error.fault() != Fault::no_device) throw;
    why_cpu = error.what();
  }
  if (!cuda::is_built()) {
    why_cpu += Rcpp::as<std::string>(call_r("setup_remedy"));
  }
  if (settings.backend == "auto") return cpu::make_backend(threads);
  throw Error(Fault::no_device, "`GPUVEC_BACKEND` is \"cuda\", but " + why_cpu + ".");
}

Runtime* start() {
  const Settings settings(Rcpp::List(call_r("read_settings")));
  auto threads = std::make_unique<ThreadPool>(settings.threads);
  std::string why_cpu;
  std::unique_ptr<Backend> backend = choose_backend(settings, *threads, why_cpu);
  backend->set_compile_policy(settings.compile);
  const std::size_t limit = settings.memory_limit(*backend);
  const bool unasked = settings.backend == "auto" && !why_cpu.empty();
  return new Runtime{*threads.release(),
                     Engine(std::move(backend), limit, check_interrupt, progress_line()), why_cpu,
                     settings.cache_folder, unasked};
}

}  // namespace

Runtime& runtime() {
  if (started == nullptr) started = start();
  return *started;
}

Runtime* runtime_if_started() noexcept { return started; }

void renew_memory_limit() {
  if (started == nullptr) return;
  const Settings settings(Rcpp::List(call_r("read_settings")));
  started->engine.memory.set_limit(settings.memory_limit(*started->engine.backend));
}

CompilePolicy parse_compile_policy(const std::string& name) {
  if (name == "always") return CompilePolicy::always;
  return name == "never" ? CompilePolicy::never : CompilePolicy::when_it_pays;
}

const char* name_of(CompilePolicy policy) {
  if (policy == CompilePolicy::always) return "always";
  return policy == CompilePolicy::never ? "never" : "auto";
}

}  // namespace gpuvec
