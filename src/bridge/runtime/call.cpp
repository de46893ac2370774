#include "bridge/runtime/call.h"

#include <algorithm>
#include <map>
#include <memory>
#include <new>
#include <utility>

#include "bridge/mask/listeners.h"
#include "bridge/object/altrep.h"
#include "bridge/object/placed.h"
#include "bridge/object/uploads.h"
#include "bridge/runtime/collector.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/shown_call.h"
#include "bridge/runtime/startup.h"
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

// Marks an attempt for as long as it lives.
class AttemptScope {
 public:
  explicit AttemptScope(SEXP r_call) : outer_(std::exchange(placing().attempt, r_call)) {}
  ~AttemptScope() { placing().attempt = outer_; }
  AttemptScope(const AttemptScope&) = delete;
  AttemptScope& operator=(const AttemptScope&) = delete;

 private:
  SEXP outer_;
};

bool could_ever_fit(const Error& error) {
  const Error::Figures& figures = error.figures();
  const std::map<std::string, double> named(figures.begin(), figures.end());
  return named.count("asked") == 0 || named.at("asked") <= named.at("limit");
}

}  // namespace

struct Call::Cause {
  Rcpp::RObject call;
  i64 number = ++placing().causes;
  // An attempt made the call, so the warning must be R's own in every way.
  bool was_placed = placing().attempt != nullptr;
  // Masked code made the call while nothing was listening for warnings.
  bool was_unheard = false;
};

const Call::Cause& Call::cause_of(const WarningSite& site) {
  return *static_cast<Cause*>(site.origin.get());
}

// A handler must hear of this call's passes before it returns. With none, the next wait will do.
void Call::attend_to_unread() {
  WarningSites& sites = engine_->unread;
  const WarningSites own(
      sites.end() - static_cast<std::ptrdiff_t>(std::exchange(engine_->newly_unread, 0)),
      sites.end());
  const bool may_be_heard =
      std::any_of(own.begin(), own.end(), [](auto& site) { return !cause_of(*site).was_unheard; });
  if (may_be_heard && search_for_listeners(placing().attempt != nullptr).are_listening)
    return engine_->wait();
  for (const auto& site : own) site->is_overdue = true;
}

SEXP Call::run_body(const Body& body) {
  cause_ = nullptr;
  const Shield result(body(*this));
  if (engine_ != nullptr && at_safe_point_ && engine_->newly_unread > 0) attend_to_unread();
  // Each node that may warn, and has not been computed, shares the cause.
  if (cause_.use_count() <= 1) return result;
  const Listeners listeners = find_listeners(cause_->was_placed);
  cause_->was_unheard = listeners.in_masked_code && !listeners.are_listening;
  SEXP object = listeners.in_masked_code ? find_handle(result) : nullptr;
  const NodePtr node = object != nullptr ? handle_of(object).node() : nullptr;
  if (node && listeners.are_listening) {
    settle(engine(), node);
    engine().read_warnings();
  } else if (node && cause_->was_placed) {
    keep_unsettled(engine(), node);
  }
  return result;
}

SEXP Call::run(SEXP r_call, const Body& body, const char* generic) {
  Call call(r_call, generic, true);
  const Shield result(call.attempt(body));
  if (call.engine_ != nullptr) count_device_call(call.work);
  call.raise_warnings();
  return result;
}

SEXP Call::try_placed(SEXP r_call, i64 length, const Body& body) {
  Call call(r_call, nullptr, true);
  const i64 mark = placing().causes;
  SEXP found = nullptr;
  try {
    const AttemptScope scope(r_call);
    found = call.attempt_with_retries(body);
  } catch (const Error& error) {
    note_trouble(error.fault_name(), error.what(), length);
  }
  if (found == nullptr || !call.warnings_.empty()) {
    withdraw_warnings(mark);
    return nullptr;
  }
  const Shield result(found);
  count_device_call(0);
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
      const bool may_fit =
          failures == 0 || (at_safe_point_ && could_ever_fit(error) && make_room());
      // A library, which gives no figures, may report one failure twice.
      if (!may_fit && !error.figures().empty()) throw;
    }
    forget_uploads();
    if (failures == 0 && at_safe_point_) collect_everything(engine_->memory);
    engine_->backend->drop_caches();
    warnings_.clear();
  }
}

// A failure here must not hide the one that led to it.
bool Call::make_room() {
  try {
    // The user's own arrays come before those that gpuvec placed.
    const bool has_moved = placing().attempt == nullptr && bring_placed_to_host(*this);
    return unpin_inputs(*engine_, Handle::all_nodes()) || has_moved;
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
    if (placing().attempt == nullptr && std::exchange(started.must_announce_cpu, false)) {
      call_r("announce_cpu", {Shield(make_string(started.why_cpu.c_str()))});
    }
    collect_if_due(started.engine.memory);
  }
  engine_ = &started.engine;
  return *engine_;
}

void Call::raise_warnings() {
  for (const char* message : std::exchange(warnings_, {})) {
    call_r("warn", {Shield(make_string(message)), Shield(r_call())});
  }
  // An attempt would take a warning of an earlier call for a failure of its own.
  if (engine_ != nullptr && placing().attempt == nullptr) raise_late_warnings();
}

bool Call::withdraw_warnings(i64 mark) {
  drop_unsettled(mark);
  Runtime* started = runtime_if_started();
  if (started == nullptr) return false;
  const auto is_withdrawn = [&](const auto& site) { return cause_of(*site).number > mark; };
  for (const auto& site : started->engine.unread) site->is_reported |= is_withdrawn(site);
  auto& sites = started->engine.warnings;
  const auto end = std::remove_if(sites.begin(), sites.end(), is_withdrawn);
  const bool had_any = end != sites.end();
  sites.erase(end, sites.end());
  return had_any;
}

void Call::raise_late_warnings() {
  // Taken one at a time, because a handler may leave or may call the package.
  for (auto& sites = engine_->warnings; !sites.empty();) {
    const auto first = std::min_element(sites.begin(), sites.end(), [&](auto& a, auto& b) {
      return cause_of(*a).number < cause_of(*b).number;
    });
    const std::shared_ptr<WarningSite> site = std::move(*first);
    sites.erase(first);
    const Cause& cause = cause_of(*site);
    const Listeners now = cause.was_unheard || site->is_overdue
                              ? search_for_listeners(cause.was_placed)
                              : Listeners();
    const bool passes_handlers = now.are_listening && (now.in_masked_code || site->is_overdue);
    call_r("warn_late", {Shield(make_string(std::string(site->message).c_str())), cause.call,
                         Rf_ScalarLogical(static_cast<int>(cause.was_placed)),
                         Rf_ScalarLogical(static_cast<int>(passes_handlers))});
  }
}

SEXP Call::r_call() const {
  if (SEXP attempt = placing().attempt) return safely([=] { return shown_call(attempt); });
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
