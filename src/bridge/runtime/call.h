// One call from R into the engine: its errors, its warnings, and more tries if memory runs out.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bridge/runtime/r_api.h"
#include "core/runtime/engine.h"

namespace gpuvec {

class Call {
 public:
  // It may run again, so it must change nothing that R can see before its last allocation.
  using Body = std::function<SEXP(Call&)>;

  // For a .Call entry point. `r_call` is the user's call, or a wrapper's context. A group method
  // passes its .Generic, to name in place of itself.
  static SEXP run(SEXP r_call, const Body& body, const char* generic = nullptr);

  // As run()'s `r_call`: that of the R function that made the .Call, looked up only if it is
  // needed. Passing sys.call() would add a tenth to the time of an operator.
  static constexpr SEXPREC* of_caller = nullptr;

  // For an ALTREP method, where R must not collect, and warnings wait for the next run().
  // An error leaves by R's own jump.
  static SEXP run_within_r(const Body& body);

  // For an attempt of gpu_run() on `length` elements. Null if the body fails, or warns at once.
  static SEXP try_placed(SEXP r_call, i64 length, const Body& body);

  // Forgets the warnings of the calls since placing().causes was `mark`, which R will now make
  // itself. Returns whether any was waiting to be raised.
  static bool withdraw_warnings(i64 mark);

  // Starts the back end if need be.
  Engine& engine();

  // The call as a condition shows it, with no array in it.
  SEXP r_call() const;

  // For the nodes that may warn. See bridge/mask/listeners.h for when they are computed.
  Origin origin() const;

  // Raised once the body has ended.
  void warn(const char* message) { warnings_.push_back(message); }

  // Raises those, and those of computed values, now. An error that R raises needs this first.
  void raise_warnings();

  // The elements that the call works on: the longest operand or result, unless the body knows
  // better.
  i64 work = 0;

  // "`argument` must be `requirement`, not `value`."
  [[noreturn]] void reject(const char* argument, SEXP value, const char* requirement) const;

 private:
  Call(SEXP r_call, const char* generic, bool at_safe_point)
      : r_call_(r_call), generic_(generic), at_safe_point_(at_safe_point) {}

  struct Cause;

  static const Cause& cause_of(const WarningSite& site);
  void attend_to_unread();
  SEXP run_body(const Body& body);
  SEXP attempt(const Body& body);
  // After a first lack of memory it collects, and after a second it frees what it can.
  SEXP attempt_with_retries(const Body& body);
  bool make_room();
  void raise_late_warnings();

  SEXP r_call_;
  const char* generic_;
  bool at_safe_point_;
  Engine* engine_ = nullptr;
  std::vector<const char*> warnings_;
  mutable std::shared_ptr<Cause> cause_;
};

}  // namespace gpuvec
