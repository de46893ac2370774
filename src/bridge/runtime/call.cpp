#include "bridge/runtime/call.h"

#include <map>
#include <memory>
#include <new>
#include <utility>

#include "bridge/mask/listeners.h"
#include "bridge/object/altrep.h"
#include "bridge/runtime/collector.h"
#include "bridge/runtime/shown_call.h"
#include "bridge/runtime/startup.h"
#include "core/algorithms/sum.h"
#include "core/graph/planner.h"
#include "core/graph/unpin.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

[[noreturn]] void returned_from_error() {
  throw Error(Fault::internal_error, "A function that raises an error returned.");
}

[[noreturn]] void raise(const Error& error, SEXP r_call) {
  const Shield call(r_call);
  Rcpp::List fields;
  for (const auto& [name, figure] : error.figures()) fields.push_back(figure, name);
  call_r("abort", {Shield(make_string(error.fault_name())), Shield(make_string(error.what())), call,
                   fields});
  returned_from_error();
}

void raise_warning(const std::string& message, SEXP r_call, const char* function = "warn") {
  const Shield call(r_call);
  call_r(function, {Shield(make_string(message.c_str())), call});
}

// Computes every element for the sake of its warnings.
void settle(Engine& engine, const NodePtr& node) {
  if (!store_if_costly(engine, node)) sum(engine, compute(Op::is_na, node), {false, false});
}

bool could_ever_fit(const Error& error) {
  const Error::Figures& figures = error.figures();
  const std::map<std::string, double> named(figures.begin(), figures.end());
  return named.count("asked") == 0 || named.at("asked") <= named.at("limit");
}

}  // namespace

struct Call::Cause {
  Rcpp::RObject call;
  // Masked code made the call while nothing was listening for warnings.
  bool was_unheard = false;
};

SEXP Call::run_body(const Body& body) {
  cause_ = nullptr;
  const Shield result(body(*this));
  // Each node that may warn, and has not been computed, shares the cause.
  if (cause_.use_count() <= 1) return result;
  const Listeners listeners = find_listeners();
  cause_->was_unheard = listeners.in_masked_code && !listeners.are_listening;
  SEXP object = find_handle(result);
  if (listeners.in_masked_code && listeners.are_listening && object != nullptr) {
    if (const NodePtr node = handle_of(object).node()) settle(engine(), node);
  }
  return result;
}

SEXP Call::run(SEXP r_call, const Body& body, const char* generic) {
  Call call(r_call, generic, true);
  const Shield result(call.attempt(body));
  call.raise_warnings();
  return result;
}

SEXP Call::run_within_r(const Body& body) {
  BEGIN_RCPP
  return Call(R_NilValue, nullptr, false).attempt(body);
  END_RCPP
}

SEXP Call::attempt(const Body& body) {
  try {
    return attempt_with_retries(body);
  } catch (const Error& error) {
    if (at_safe_point_) raise_warnings();
    raise(error, r_call());
  } catch (const std::bad_alloc&) {
    raise(Error(Fault::out_of_memory, "Out of host memory."), r_call());
  }
}

SEXP Call::attempt_with_retries(const Body& body) {
  for (int failures = 0;; ++failures) {
    try {
      return run_body(body);
    } catch (const Error& error) {
      if (error.fault() != Fault::out_of_memory || engine_ == nullptr || failures == 2) throw;
      if (failures == 1 && !(at_safe_point_ && could_ever_fit(error) && unpin())) throw;
    }
    if (failures == 0 && at_safe_point_) collect_everything(engine_->memory);
    engine_->backend->drop_caches();
    warnings_.clear();
  }
}

// A failure here must not hide the one that led to it.
bool Call::unpin() {
  try {
    return unpin_inputs(*engine_, Handle::all_nodes());
  } catch (const Error& error) {
    if (error.fault() != Fault::out_of_memory) throw;
    return true;
  }
}

Engine& Call::engine() {
  if (engine_ != nullptr) return *engine_;
  Runtime& started = runtime();
  started.engine.backend->require_usable();
  if (at_safe_point_) {
    if (std::exchange(started.must_announce_cpu, false)) {
      call_r("announce_cpu", {Shield(make_string(started.why_cpu.c_str()))});
    }
    collect_if_due(started.engine.memory);
  }
  engine_ = &started.engine;
  return *engine_;
}

void Call::raise_warnings() {
  for (const char* message : std::exchange(warnings_, {})) raise_warning(message, r_call());
  // Taken one at a time, because a handler may leave or may call the package.
  while (engine_ != nullptr && !engine_->warnings.empty()) {
    const std::shared_ptr<WarningSite> site = std::move(engine_->warnings.front());
    engine_->warnings.pop_front();
    const Cause& cause = *static_cast<Cause*>(site->origin.get());
    const Listeners now = cause.was_unheard ? find_listeners() : Listeners();
    raise_warning(std::string(site->message), cause.call,
                  now.in_masked_code && now.are_listening ? "warn_unheard" : "warn");
  }
}

SEXP Call::r_call() const {
  const Shield context(r_call_ == of_caller ? call_r("call_of_caller") : r_call_);
  const Shield call(safely([&] { return shown_call(context); }));
  if (generic_ == nullptr || TYPEOF(call) != LANGSXP) return call;
  return safely([&] { return Rf_lcons(Rf_install(generic_), CDR(call)); });
}

Origin Call::origin() const {
  if (!cause_) cause_ = std::make_shared<Cause>(Cause{r_call()});
  return cause_;
}

void Call::reject(const char* argument, SEXP value, const char* requirement) const {
  call_r("abort_argument", {Shield(make_string(argument)), value, Shield(make_string(requirement)),
                            Shield(r_call())});
  returned_from_error();
}

}  // namespace gpuvec
