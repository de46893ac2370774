// One use of the C API of inst/include/gpuvec.h, from begin() to end().
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "bridge/runtime/call.h"
#include "gpuvec.h"

struct gpuvec_call {
  std::string name;
  void* stream = nullptr;
  gpuvec::UserCode* device = nullptr;

  // An error is raised where it arises, but R's jump stops here until the client has cleaned up.
  bool failed = false;
  SEXP jump = nullptr;

  // The values that the client has been lent.
  Rcpp::RObject r_values;
  std::vector<std::shared_ptr<void>> held;
  std::deque<std::string> texts;

  SEXP keep(SEXP value);
};

namespace gpuvec {

// Runs `step` as Call::run() would, unless the call has failed. Returns the API's status.
template <class Step>
int attempt_step(gpuvec_call* api_call, Step step) noexcept {
  if (api_call == nullptr || api_call->failed) return 1;
  try {
    Call::run(Call::of_caller, [&](Call& call) {
      step(call);
      return R_NilValue;
    });
    return 0;
  } catch (const Rcpp::LongjumpException& jump) {
    api_call->jump = jump.token;
  } catch (...) {  // NOLINT(bugprone-empty-catch): end() reports a failure that has no jump.
  }
  api_call->failed = true;
  return 1;
}

// Each file fills in its part of the table.
void add_value_functions(gpuvec_api& api);
void add_object_functions(gpuvec_api& api);

// Makes the table available to other packages.
void publish_api();

// Destroys a user's own object, and returns whether `x` is one.
bool free_object(SEXP x);

// The class of a user's own object, and whether it is alive; NULL for anything else.
SEXP describe_object(SEXP x);

}  // namespace gpuvec
