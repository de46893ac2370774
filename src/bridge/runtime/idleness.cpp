#include "bridge/runtime/idleness.h"

#include <algorithm>
#include <utility>

namespace gpuvec {
namespace {

constexpr f64 debt_step = 100;
// R takes about as long over an array of the least length as masks do over so many look-ups.
constexpr f64 least_credit = 50;
constexpr int device_call_cost = 4;

f64 debt = 0;
bool was_busy = false;

}  // namespace

f64 min_length() {
  static SEXP name = Rf_install("gpuvec.min_length");
  SEXP option = Rf_GetOption1(name);
  if (option == R_NilValue) return 1e5;
  const bool is_number = TYPEOF(option) == REALSXP || TYPEOF(option) == INTSXP;
  // Zero sends every call on to R's check of the option.
  return is_number && Rf_xlength(option) == 1 && Rf_asReal(option) >= 0 ? Rf_asReal(option) : 0;
}

bool add_debt(int look_ups) {
  debt += look_ups;
  if (debt < debt_step) return false;
  debt = 0;
  return true;
}

void add_to_next_debt(int look_ups) { debt = std::min(debt + look_ups, debt_step); }

void credit_work(i64 length) {
  const f64 share = static_cast<f64>(length) / std::max(min_length(), 1.0);
  long_calls += static_cast<i64>(share >= 1);
  debt -= least_credit * share;
  was_busy = was_busy || debt < -debt_step;
  debt = std::max(debt, -debt_step);
}

bool take_was_busy() { return std::exchange(was_busy, false); }

void count_device_call(i64 length) {
  ++device_calls;
  add_to_next_debt(device_call_cost);
  credit_work(length);
  if (std::exchange(wake_on_device_call, false)) call_r("wake_classed_masks");
}

}  // namespace gpuvec
