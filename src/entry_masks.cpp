// Entry points for masks and wrappers. Those that run the user's code let R's errors jump over
// them, as an error would otherwise lose its call.
#include "bridge/mask/binding.h"
#include "bridge/mask/disguise.h"
#include "bridge/mask/frame.h"
#include "bridge/mask/listeners.h"
#include "bridge/mask/lookup.h"
#include "bridge/mask/nest.h"
#include "bridge/mask/reachable.h"
#include "bridge/mask/usual_call.h"
#include "bridge/mask/walker.h"
#include "bridge/mask/wrapper.h"
#include "bridge/object/altrep.h"
#include "bridge/runtime/shown_call.h"

using namespace gpuvec;

namespace {

SEXP symbol_in(SEXP name) { return Rf_installChar(STRING_ELT(name, 0)); }

// As .External2() calls it, with the routine itself as the first argument.
SEXP run_wrapper_in(SEXP /*call*/, SEXP /*primitive*/, SEXP arguments, SEXP frame) {
  BEGIN_RCPP
  SEXP result = PROTECT(run_wrapper(CADR(arguments), frame));
  Rf_eval(R_NilValue, frame);  // This makes the result visible, whatever was evaluated last.
  UNPROTECT(1);
  return result;
  END_RCPP
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_wrapper_routine() { return routine_for_r(run_wrapper_in); }

// [[Rcpp::export(rng = false)]]
void cpp_set_namespace(SEXP package) { set_namespace(package); }

// [[Rcpp::init]]
void register_mask_classes(DllInfo* dll) { make_transient_class(dll); }

// A wrapper that was saved as a value calls this by name, so it must stay.
// [[Rcpp::export(rng = false)]]
SEXP cpp_run_wrapper(SEXP plan, SEXP frame) { return run_wrapper(plan, frame); }

// Those of the arguments with these `names` that the call of `frame` has, in a named list.
// [[Rcpp::export(rng = false)]]
SEXP cpp_given_arguments(SEXP names, SEXP frame) {
  SEXP start = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  SEXP last = start;
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    SEXP symbol = Rf_installChar(STRING_ELT(names, k));
    if (symbol == R_DotsSymbol || is_missing(symbol, frame)) continue;
    last = SETCDR(last, Rf_cons(Rf_eval(symbol, frame), R_NilValue));
    SET_TAG(last, symbol);
  }
  SEXP values = Rf_PairToVectorList(CDR(start));
  UNPROTECT(1);
  return values;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_shortcut(const char* name, SEXP first, SEXP frame, SEXP last) {
  return try_shortcut(name, first, frame, last);
}

// [[Rcpp::export(rng = false)]]
bool cpp_use_shortcuts(bool are_used) { return std::exchange(are_shortcuts_used, are_used); }

// Saved functions call this by name, so it must stay.
// [[Rcpp::export(rng = false)]]
SEXP cpp_look_up(SEXP state, SEXP name) { return look_up(state, name, own_namespace()); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_look_up_placing(SEXP state, SEXP name, SEXP frame, SEXP package) {
  return look_up_placing(state, name, frame, package);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_survey_code(SEXP code, SEXP frame) { return survey_code(code, frame); }

// Both bodies must be calls, and nothing else may hold that of `f`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_overwrite_body(SEXP f, SEXP body) {
  SEXP own = written_body_of(f);
  SETCAR(own, CAR(body));
  SETCDR(own, CDR(body));
  SHALLOW_DUPLICATE_ATTRIB(own, body);
  return f;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_notes(SEXP state) { return notes_of(state); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_walk_code(SEXP code) { return walk_code(code); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_binding_kinds(SEXP names, SEXP environment) {
  return kinds_of_bindings(names, environment);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_masks_above(SEXP environment) {
  return Rf_PairToVectorList(Shield(masks_above(environment)));
}

// The value of a variable, or NULL if it cannot be had without an effect.
// [[Rcpp::export(rng = false)]]
SEXP cpp_peek(SEXP name, SEXP environment) {
  SEXP value = peek(symbol_in(name), environment);
  return value != nullptr ? value : R_NilValue;
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_delayed(SEXP name, SEXP frame) { return is_delayed(symbol_in(name), frame); }

// [[Rcpp::export(rng = false)]]
void cpp_copy_binding(SEXP name, SEXP from, SEXP to) { copy_binding(symbol_in(name), from, to); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_compiled_body(SEXP closure) { return compiled_body_of(closure); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_may_move_a_target(SEXP state, SEXP assignments, double least_length, SEXP package) {
  const auto least = static_cast<i64>(least_length);
  return Rf_ScalarLogical(static_cast<int>(may_move_a_target(state, assignments, least, package)));
}

// [[Rcpp::export(rng = false)]]
bool cpp_uses_only(SEXP code, SEXP frame, SEXP functions, double length) {
  return uses_only(code, frame, functions, static_cast<i64>(length));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_disguised_call(SEXP f, SEXP call) { return disguised_call(f, call); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_resume_work() { return resume_work(); }

// [[Rcpp::export(rng = false)]]
bool cpp_holds(SEXP x, bool arrays, bool functions) { return holds(x, arrays, functions); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_shown_call(SEXP context) { return shown_call(context); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_call_unheard(SEXP f) { return call_unheard(f); }

// [[Rcpp::export(rng = false)]]
bool cpp_is_listening() { return find_listeners().are_listening; }

// [[Rcpp::export(rng = false)]]
SEXP cpp_with_nests_tried(SEXP body, SEXP loop) { return with_nests_tried(body, loop); }
