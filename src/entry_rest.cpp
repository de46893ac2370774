// Entry points with which R/mask-rest.R takes masks off code that has no use for them.
#include <cstdint>
#include <vector>

#include "bridge/mask/binding.h"
#include "bridge/mask/disguise.h"
#include "bridge/object/placed.h"
#include "bridge/runtime/idleness.h"

using namespace gpuvec;

// [[Rcpp::export(rng = false)]]
bool cpp_add_debt(int look_ups) { return add_debt(look_ups); }

// Counts a turn of a loop, and returns true, unless R has something to decide first. `turns` is the
// loop's own vector: the turns done, the turn at which R must look, and whether the debt is due.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_turn(SEXP turns) {
  double* counts = REAL(turns);
  counts[2] = static_cast<double>(add_debt(2));
  const bool is_usual = counts[2] == 0 && counts[0] < counts[1];
  counts[0] += static_cast<double>(is_usual);
  return Rf_ScalarLogical(static_cast<int>(is_usual));
}

// [[Rcpp::export(rng = false)]]
void cpp_set_turns(SEXP turns, double done, double next_look) {
  REAL(turns)[0] = done;
  REAL(turns)[1] = next_look;
}

// [[Rcpp::export(rng = false)]]
double cpp_long_calls() { return static_cast<double>(long_calls); }

// [[Rcpp::export(rng = false)]]
double cpp_device_calls() { return static_cast<double>(device_calls); }

// [[Rcpp::export(rng = false)]]
bool cpp_take_was_busy() { return take_was_busy(); }

// [[Rcpp::export(rng = false)]]
void cpp_wake_on_device_call(bool wakes) { wake_on_device_call = wakes; }

// Numbers that tell the running frames apart, and do not keep them alive. It empties `frames`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_frame_marks(SEXP frames) {
  SEXP marks = Rf_allocVector(REALSXP, Rf_xlength(frames));
  for (R_xlen_t k = 0; frames != R_NilValue; frames = CDR(frames), ++k) {
    REAL(marks)[k] = static_cast<double>(reinterpret_cast<std::uintptr_t>(CAR(frames)));
    SETCAR(frames, R_NilValue);
  }
  return marks;
}

// Gives `mask` an active binding for each of these named functions. It has hundreds.
// [[Rcpp::export(rng = false)]]
void cpp_lay_bindings(SEXP mask, SEXP functions) {
  SEXP names = Rf_getAttrib(functions, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(functions); ++k) {
    R_MakeActiveBinding(Rf_installChar(STRING_ELT(names, k)), VECTOR_ELT(functions, k), mask);
  }
}

// Evaluates `code` in `frame`, as if the function of `own_frame` had no frame.
// [[Rcpp::export(rng = false)]]
SEXP cpp_evaluate_beneath(SEXP code, SEXP frame, SEXP own_frame, SEXP package) {
  const auto evaluate_pair = [](SEXP pair, SEXP /*own_frame*/) {
    SEXP where = CDR(pair);
    SETCDR(pair, R_NilValue);  // R does not release the arguments of a frame that a list holds.
    return Rf_eval(CAR(pair), where);
  };
  SEXP pair = PROTECT(Rf_cons(code, frame));
  SEXP result = beneath_call(enclosing_call_of(own_frame), evaluate_pair, pair, own_frame, package);
  UNPROTECT(1);
  return result;
}

// The environment in which the variable `name` is, past any mask. NULL if there is none.
// [[Rcpp::export(rng = false)]]
SEXP cpp_owner_of(SEXP name, SEXP environment) {
  SEXP owner = owner_of(Rf_installChar(STRING_ELT(name, 0)), environment);
  return owner != nullptr ? owner : R_NilValue;
}

// Whether each of `names` is base R's own, as seen from `environment` past any mask.
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_are_of_base(SEXP names, SEXP environment) {
  std::vector<bool> found(Rf_xlength(names));
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    SEXP owner = owner_of(Rf_installChar(STRING_ELT(names, k)), environment);
    found[k] = owner == R_BaseEnv || owner == R_BaseNamespace;
  }
  return found;
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_same_object(SEXP x, SEXP y) { return x == y; }

// [[Rcpp::export(rng = false)]]
bool cpp_is_compact_sequence(SEXP x) { return is_compact_sequence(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_lend_host_copy(SEXP x) {
  return Call::run(R_NilValue, [&](Call& call) { return lend_host_copy(call, x); });
}
