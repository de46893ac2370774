// Who would hear a warning now. R raises a warning at the call that causes it, and a lazy value
// raises its own when it is computed, by which time the handlers may be others:
//
//   tryCatch({ y <- log(x); "accepted" }, warning = function(w) "rejected")
//
// So in masked code, an operation that may warn is computed at once while anything listens. One
// that nothing listened to stays lazy, and its warning passes by the handlers that masked code sets
// later.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

struct Listeners {
  bool in_masked_code = false;
  // A handler for warnings is active, or options(warn) turns them into errors.
  bool are_listening = false;
};

// Until this has been called, no code is masked and find_listeners() costs nothing.
void expect_masked_code();

// An attempt `is_placed`, and counts as masked code. To it, options(warn = 1) listens too, because
// that prints a warning at once.
Listeners find_listeners(bool is_placed = false);
// The same, even before any code is masked.
Listeners search_for_listeners(bool is_placed);

// Calls the R function `f` as if from the prompt, where no handler is active. If that fails, R
// reports it, and the result is NULL.
SEXP call_unheard(SEXP f);

}  // namespace gpuvec
