#include "bridge/mask/lookup.h"

#include <R_ext/Altrep.h>

#include <algorithm>
#include <array>

#include "bridge/mask/binding.h"
#include "bridge/mask/frame.h"
#include "bridge/mask/listeners.h"
#include "bridge/mask/wrapper.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {
namespace {

R_altrep_class_t transient_class;

// The fields of a mask's state and of its notes.
struct Fields {
  SEXP mask = Rf_install("mask"), home = Rf_install("home"), notes = Rf_install("notes"),
       only_functions = Rf_install("only_functions"), known = Rf_install("known"),
       may_rest = Rf_install("may_rest");
};

const Fields& fields() {
  static const Fields symbols;
  return symbols;
}

// As R looks a variable up, or with `only_functions` the head of a call. Null if there is none.
SEXP find_value(SEXP symbol, SEXP environment, bool only_functions) {
  for (SEXP owner = owner_of(symbol, environment); owner != nullptr;
       owner = owner_of(symbol, parent_of(owner))) {
    SEXP value = Rf_eval(symbol, owner);
    if (!only_functions || Rf_isFunction(value) == TRUE) return value;
  }
  return nullptr;
}

// Only the start of a list is searched, so that a door's cost does not grow with the user's data.
bool is_list_of_functions(SEXP x, int depth) {
  if (TYPEOF(x) != VECSXP || Rf_isObject(x) == TRUE || depth == 0) return false;
  for (R_xlen_t k = 0; k < std::min<R_xlen_t>(Rf_xlength(x), 16); ++k) {
    SEXP item = VECTOR_ELT(x, k);
    if (Rf_isFunction(item) == TRUE || is_list_of_functions(item, depth - 1)) return true;
  }
  return false;
}

const char* kind_of_binding(SEXP symbol, SEXP environment) {
  if (owner_of(symbol, environment) == nullptr) return "unbound";
  SEXP value = peek(symbol, environment);
  if (value == nullptr) return "other";
  if (Rf_isFunction(value) == TRUE) return TYPEOF(value) == CLOSXP ? "closure" : "primitive";
  return is_list_of_functions(value, 3) ? "list" : "other";
}

// The innermost running frame that lies under `mask`, or null.
SEXP innermost_frame_under(SEXP mask, SEXP package) {
  static SEXP lister = Rf_install("running_frames");
  SEXP found = nullptr;
  SEXP frames = Rf_eval(PROTECT(Rf_lang1(lister)), package);
  UNPROTECT(1);
  for (; frames != R_NilValue; frames = CDR(frames)) {
    if (is_under_mask(CAR(frames), mask)) found = CAR(frames);
    SETCAR(frames, R_NilValue);  // R does not release the arguments of a frame that a list holds.
  }
  return found;
}

// The elements of what resolve_binding() returns. Only an operator's has the last.
enum Entry { value_part, meaning_part, code_part, operator_part };

// `value` is that of the variable, or null if there is none.
SEXP meaning_of(SEXP value, SEXP state, SEXP name, SEXP package) {
  SEXP symbol = Rf_installChar(STRING_ELT(name, 0));
  PROTECT(value != nullptr ? value : R_NilValue);
  SEXP notes = notes_of(state);
  SEXP known = Rf_eval(fields().known, notes);
  SEXP entry = R_existsVarInFrame(known, symbol) == TRUE ? Rf_eval(symbol, known) : R_NilValue;
  if (entry == R_NilValue || VECTOR_ELT(entry, value_part) != value) {
    SEXP found = PROTECT(value != nullptr ? Rf_lang2(R_QuoteSymbol, value) : R_MissingArg);
    entry = Rf_eval(PROTECT(Rf_lang4(Rf_install("resolve_binding"), state, name, found)), package);
    UNPROTECT(2);
  }
  PROTECT(entry);
  if (R_existsVarInFrame(notes, fields().may_rest) == TRUE && add_debt(1)) {
    evaluate(Rf_lang2(Rf_install("consider_rest"), state), package);
  }
  SEXP code = VECTOR_ELT(entry, code_part);
  const bool is_too_deep = Rf_xlength(entry) > operator_part && are_operators_deep();
  SEXP result = code == R_NilValue ? VECTOR_ELT(entry, is_too_deep ? value_part : meaning_part)
                                   : Rf_eval(code, package);
  UNPROTECT(2);
  return result;
}

// Whether the look-up in `frame` is for code that wants the function as a value. A wrapper that
// sapply() held could not be taken off, and one that setMethod() found would break it.
bool is_asked_by_name(SEXP frame) {
  static const std::array<SEXP, 5> askers = {Rf_install("match.fun"), Rf_install("get"),
                                             Rf_install("get0"), Rf_install("mget"),
                                             Rf_install("exists")};
  SEXP call = enclosing_call_of(frame);
  return call != R_NilValue && std::find(askers.begin(), askers.end(), CAR(call)) != askers.end();
}

}  // namespace

void make_transient_class(DllInfo* dll) {
  transient_class = R_make_altinteger_class("gpuvec_transient", "gpuvec", dll);
  R_set_altrep_Length_method(transient_class, [](SEXP /*x*/) { return R_xlen_t{0}; });
  R_set_altvec_Dataptr_method(transient_class, [](SEXP /*x*/, Rboolean /*writable*/) -> void* {
    static int nothing = 0;
    return &nothing;
  });
  R_set_altrep_Serialized_state_method(transient_class, [](SEXP /*x*/) { return R_NilValue; });
  R_set_altrep_Unserialize_method(transient_class, [](SEXP /*r_class*/, SEXP /*state*/) {
    expect_masked_code();
    return Rf_allocVector(INTSXP, 0);
  });
}

SEXP notes_of(SEXP state) {
  SEXP box = Rf_eval(fields().notes, state);
  if (ALTREP(box) != 0 && R_altrep_inherits(box, transient_class) == TRUE)
    return R_altrep_data1(box);
  expect_masked_code();
  SEXP notes = PROTECT(R_NewEnv(R_EmptyEnv, TRUE, 0));
  Rf_defineVar(fields().known, PROTECT(R_NewEnv(R_EmptyEnv, TRUE, 0)), notes);
  Rf_defineVar(fields().notes, PROTECT(R_new_altrep(transient_class, notes, R_NilValue)), state);
  UNPROTECT(3);
  return notes;
}

SEXP look_up(SEXP state, SEXP name, SEXP package) {
  SEXP symbol = Rf_installChar(STRING_ELT(name, 0));
  const bool only_functions = Rf_asLogical(Rf_eval(fields().only_functions, state)) == TRUE;
  SEXP value = find_value(symbol, Rf_eval(fields().home, state), only_functions);
  return meaning_of(value, state, name, package);
}

SEXP look_up_placing(SEXP state, SEXP name, SEXP frame, SEXP package) {
  SEXP symbol = Rf_installChar(STRING_ELT(name, 0));
  SEXP value = find_value(symbol, Rf_eval(fields().mask, state), false);
  const std::vector<SEXP>& only_read = placing().only_read;
  if (value != nullptr &&
      (std::find(only_read.begin(), only_read.end(), symbol) != only_read.end() ||
       is_asked_by_name(frame))) {
    return value;
  }
  return meaning_of(value, state, name, package);
}

SEXP kinds_of_bindings(SEXP names, SEXP environment) {
  SEXP kinds = PROTECT(Rf_allocVector(STRSXP, Rf_xlength(names)));
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    const char* kind = kind_of_binding(Rf_installChar(STRING_ELT(names, k)), environment);
    SET_STRING_ELT(kinds, k, Rf_mkChar(kind));
  }
  UNPROTECT(1);
  return kinds;
}

bool may_move_a_target(SEXP state, SEXP assignments, i64 least_length, SEXP package) {
  if (longest_handle() < least_length) return false;
  SEXP frame = innermost_frame_under(Rf_eval(fields().mask, state), package);
  if (frame == nullptr) return false;
  // The value has been computed by now, and may be an array that no variable holds.
  const bool has_new_array = take_longest_new_handle() >= least_length;
  for (R_xlen_t k = 0; k < Rf_xlength(assignments); ++k) {
    SEXP symbols = VECTOR_ELT(assignments, k);
    const auto is_long = [&](R_xlen_t place, bool resident) {
      SEXP x = peek(VECTOR_ELT(symbols, place), frame);
      return x != nullptr && is_operand(x) && (Rf_isObject(x) == TRUE) == resident &&
             Rf_xlength(x) >= least_length;
    };
    if (Rf_xlength(symbols) == 0 || !is_long(0, false)) continue;
    if (has_new_array) return true;
    for (R_xlen_t place = 1; place < Rf_xlength(symbols); ++place) {
      if (is_long(place, true)) return true;
    }
  }
  return false;
}

}  // namespace gpuvec
