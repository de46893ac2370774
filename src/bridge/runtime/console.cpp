#include "bridge/runtime/console.h"

#include <algorithm>
#include <string>

#include "bridge/runtime/r_api.h"

namespace gpuvec {
namespace {

int shown_width = 0;

void show(double share, double seconds) {
  const Shield text(call_r("describe_progress", {Rcpp::NumericVector::create(share, seconds)}));
  if (text == R_NilValue) return;
  shown_width = std::max(shown_width, LENGTH(STRING_ELT(text, 0)));
  REprintf("\r%-*s", shown_width, CHAR(STRING_ELT(text, 0)));
}

void clear() noexcept {
  if (shown_width > 0) REprintf("\r%*s\r", shown_width, "");
  shown_width = 0;
}

}  // namespace

// Through an R function, because a time limit's error takes the call of the innermost one, and a
// method's call may hold an array.
void check_interrupt() { call_r("check_interrupt"); }

Display progress_line() { return {show, clear}; }

}  // namespace gpuvec
