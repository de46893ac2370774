#include "bridge/gradient/rule_call.h"

#include <cmath>
#include <string_view>

#include "bridge/gradient/partials.h"
#include "bridge/gradient/tape.h"
#include "bridge/gradient/tape_uploads.h"
#include "bridge/mask/frame.h"
#include "bridge/object/operand.h"
#include "bridge/rules/shortcuts.h"

namespace gpuvec {
namespace {

struct Variables {
  SEXP name = Rf_install("name"), rule = Rf_install("rule"), plain = Rf_install("plain"),
       slopes = Rf_install("slopes"), run = Rf_install("run"), uploads = Rf_install("uploads"),
       gives_form = Rf_install("gives_form");
};

const Variables& variables() {
  static const Variables symbols;
  return symbols;
}

// What a call's arguments hold, besides the device's arrays and short plain values.
struct Contents {
  bool traced, to_upload, other_class;
};

Contents survey(SEXP values) {
  Contents holds = {};
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    holds.traced |= is_traced(x);
    holds.to_upload |= is_for_upload(x);
    holds.other_class |=
        Rf_isObject(x) == TRUE && !is_traced(x) && Rf_inherits(x, "gpu_array") == FALSE;
  }
  return holds;
}

// A gap, as in x[, 1], is the empty symbol.
SEXP values_of_dots(SEXP frame) {
  const int count = count_dots(frame);
  SEXP values = PROTECT(Rf_allocVector(VECSXP, count));
  for (int k = 0; k < count; ++k) SET_VECTOR_ELT(values, k, R_MissingArg);
  Dots(frame).each(count, [values](int k, SEXP value) { SET_VECTOR_ELT(values, k, value); });
  Rf_setAttrib(values, R_NamesSymbol, PROTECT(names_of_dots(frame)));
  UNPROTECT(2);
  return values;
}

// Calls `function` as do.call() does, with each value changed by `open`.
template <class Open>
SEXP call_on(SEXP function, SEXP values, SEXP scope, Open open) {
  SEXP cells = PROTECT(Rf_VectorToPairList(values));
  for (SEXP cell = cells; cell != R_NilValue; cell = CDR(cell)) SETCAR(cell, open(CAR(cell)));
  SEXP result = evaluate(Rf_lcons(function, cells), scope);
  UNPROTECT(1);
  return result;
}

SEXP as_given(SEXP x) { return x; }

// The value of a call on numbers with no names and no other class, or NULL.
SEXP by_shortcut(const char* name, Shortcut shortcut, SEXP values) {
  Given given = {name, R_BaseEnv, {}, static_cast<int>(Rf_xlength(values))};
  bool is_on_device = false;
  for (int k = 0; k < given.count; ++k) {
    given.values[k] = value_of(VECTOR_ELT(values, k));
    is_on_device |= is_gpu_value(given[k]);
  }
  if (!is_on_device || !are_shortcuts_used)
    return call_on(Rf_install(name), values, R_BaseEnv, value_of);
  return Call::run(
      Call::of_caller, [&](Call& call) { return shortcut(call, given); }, name);
}

// The places that `i` picks of `size` elements, or NULL unless they all lie within those.
SEXP places_within(SEXP i, R_xlen_t size) {
  const bool is_plain = (TYPEOF(i) == REALSXP || TYPEOF(i) == INTSXP) && !is_resident(i);
  if (!is_plain || Rf_isArray(i) == TRUE) return R_NilValue;
  SEXP places = PROTECT(Rf_allocVector(REALSXP, Rf_xlength(i)));
  bool are_within = true;
  for (R_xlen_t k = 0; k < Rf_xlength(i); ++k) {
    const double place = TYPEOF(i) == REALSXP ? std::trunc(REAL_ELT(i, k)) : INTEGER_ELT(i, k);
    are_within = are_within && place >= 1 && place <= static_cast<double>(size);
    REAL(places)[k] = place;
  }
  UNPROTECT(1);
  return are_within ? places : R_NilValue;
}

// The calls that every model repeats need no R code: a few plain subscripts, sum(), and operators
// and Math functions. This only saves time, and gives NULL to leave a call to its rule.
SEXP usual_step(const char* name, SEXP slopes, SEXP values) {
  const std::string_view function = name;
  const R_xlen_t count = Rf_xlength(values);
  SEXP backward = R_NilValue;
  SEXP value = R_NilValue;
  if ((function == "[" || function == "[[") && count == 2)
    backward = places_within(VECTOR_ELT(values, 1), Rf_xlength(value_of(VECTOR_ELT(values, 0))));
  if (function == "sum" && count == 1) backward = Rf_ScalarLogical(TRUE);
  PROTECT(backward);
  if (TYPEOF(backward) == REALSXP) {
    value = call_on(Rf_install(name), values, R_BaseEnv, value_of);
  } else if (backward != R_NilValue) {
    value = by_shortcut(name, shortcut_for(name), values);
  } else if (count == Rf_xlength(slopes)) {
    value = by_shortcut(name, operate, values);
  }
  PROTECT(value);
  if (value != R_NilValue && slopes != R_NilValue) {
    Rf_setAttrib(values, R_NamesSymbol, Rf_getAttrib(slopes, R_NamesSymbol));
    value = record_partials(value, values, slopes, R_NilValue);
  } else if (value != R_NilValue) {
    value = record_step(value, values, backward);
  }
  UNPROTECT(2);
  return value;
}

// `run` gives the call's form: see R/gradient-elementwise.R.
SEXP step_by_form(const char* name, SEXP run, SEXP values, SEXP frame) {
  SEXP value =
      PROTECT(call_on(Rf_install(name), values, call_rule("plain_functions", {}), value_of));
  SEXP form = PROTECT(call_on(run, values, frame, as_given));
  SEXP result =
      record_partials(value, VECTOR_ELT(form, 0), VECTOR_ELT(form, 1), VECTOR_ELT(form, 2));
  UNPROTECT(2);
  return result;
}

void upload_each(SEXP values, bool with_factors) {
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    if (with_factors || Rf_isFactor(x) == FALSE) SET_VECTOR_ELT(values, k, uploaded(x));
  }
}

// cbind() and rbind() name their results by their arguments' code.
void label_if_binding(std::string_view name, SEXP values, SEXP frame) {
  if (name != "cbind" && name != "rbind") return;
  SEXP code = PROTECT(Rf_lang2(base().substitute, PROTECT(Rf_lang2(base().list, R_DotsSymbol))));
  SEXP labels = PROTECT(evaluate(Rf_lang2(Rf_install("labels_from_code"), code), frame));
  Rf_setAttrib(values, R_NamesSymbol, labels);
  UNPROTECT(3);
}

SEXP apply_to(SEXP values, SEXP frame) {
  SEXP rule = Rf_eval(variables().rule, frame);
  SEXP r_name = Rf_eval(variables().name, frame);
  const char* name = CHAR(STRING_ELT(r_name, 0));
  const auto is_set = [rule](SEXP field) { return Rf_asLogical(Rf_eval(field, rule)) == TRUE; };
  const Contents holds = survey(values);
  const bool uploads = holds.to_upload && is_set(variables().uploads);
  if (!holds.traced &&
      !(uploads && Rf_asLogical(call_rule("is_worth_uploads", {r_name, values})) == TRUE)) {
    return evaluate(Rf_lang2(variables().plain, R_DotsSymbol), frame);
  }
  label_if_binding(name, values, frame);
  if (uploads) upload_each(values, holds.traced);
  if (!holds.traced) return call_on(Rf_eval(variables().plain, frame), values, frame, as_given);

  if (holds.other_class && is_set(variables().uploads)) {
    evaluate(Rf_lang3(Rf_install("check_classes"), r_name, values), frame);
  }
  SEXP slopes = Rf_eval(variables().slopes, frame);
  // An operator ignores the names of its operands.
  if (Rf_xlength(slopes) == 2) Rf_setAttrib(values, R_NamesSymbol, R_NilValue);
  const bool may_be_usual = !holds.other_class && Rf_getAttrib(values, R_NamesSymbol) == R_NilValue;
  SEXP result = may_be_usual ? usual_step(name, slopes, values) : R_NilValue;
  if (result != R_NilValue) return result;
  SEXP run = Rf_eval(variables().run, rule);
  return is_set(variables().gives_form) ? step_by_form(name, run, values, frame)
                                        : call_on(run, values, frame, as_given);
}

}  // namespace

SEXP apply_rule(SEXP frame) {
  SEXP result = apply_to(PROTECT(values_of_dots(frame)), frame);
  UNPROTECT(1);
  return result;
}

}  // namespace gpuvec
