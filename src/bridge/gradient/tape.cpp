#include "bridge/gradient/tape.h"

#include <cmath>

#include "bridge/mask/frame.h"
#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

struct Fields {
  SEXP the = Rf_install("the"), tape = Rf_install("tape"), value = Rf_install("value"),
       step = Rf_install("step"), steps = Rf_install("steps"), count = Rf_install("count"),
       long_length = Rf_install("long"), short_length = Rf_install("short");
};

const Fields& fields() {
  static const Fields symbols;
  return symbols;
}

double setting_of_tape(SEXP field) {
  SEXP tape = running_tape();
  return tape != R_NilValue ? Rf_asReal(Rf_eval(field, tape)) : HUGE_VAL;
}

void define(SEXP field, SEXP value, SEXP environment) {
  Rf_defineVar(field, PROTECT(value), environment);
  UNPROTECT(1);
}

// Adds a step to the tape, and returns the step's number.
int append_step(SEXP step) {
  SEXP tape = running_tape();
  const int count = Rf_asInteger(Rf_eval(fields().count, tape));
  SEXP steps = Rf_eval(fields().steps, tape);
  if (count == Rf_xlength(steps)) {
    steps = Rf_xlengthgets(steps, 2 * R_xlen_t{count} + 32);
    define(fields().steps, steps, tape);
  }
  SET_VECTOR_ELT(steps, count, step);
  define(fields().count, Rf_ScalarInteger(count + 1), tape);
  return count + 1;
}

SEXP steps_of(SEXP values) {
  R_xlen_t count = 0;
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k)
    count += static_cast<R_xlen_t>(is_traced(VECTOR_ELT(values, k)));
  SEXP steps = PROTECT(Rf_allocVector(INTSXP, count));
  int* next = INTEGER(steps);
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k) {
    if (is_traced(VECTOR_ELT(values, k))) *next++ = step_of(VECTOR_ELT(values, k));
  }
  UNPROTECT(1);
  return steps;
}

SEXP without_attributes(SEXP x) {
  static SEXP as_vector = Base::get("as.vector");
  if (!is_gpu_value(x)) return evaluate(Rf_lang2(as_vector, x), R_BaseEnv);
  return Call::run(R_NilValue,
                   [x](Call& call) { return make_array(call, node_of(call, x, "x"), TYPEOF(x)); });
}

}  // namespace

SEXP running_tape() {
  SEXP the = Rf_eval(fields().the, own_namespace());
  return R_existsVarInFrame(the, fields().tape) == TRUE ? Rf_eval(fields().tape, the) : R_NilValue;
}

bool is_traced(SEXP x) { return TYPEOF(x) == ENVSXP && Rf_inherits(x, "gpuvec_traced") == TRUE; }

SEXP value_of(SEXP x) { return is_traced(x) ? Rf_eval(fields().value, x) : x; }

int step_of(SEXP x) {
  if (Rf_eval(fields().tape, x) != running_tape())
    refuse_derivative("it uses a value that was kept from another call of the function");
  return Rf_asInteger(Rf_eval(fields().step, x));
}

SEXP new_traced(SEXP value, int step) {
  static SEXP r_class = preserved_string("gpuvec_traced");
  SEXP traced = PROTECT(R_NewEnv(R_EmptyEnv, FALSE, 0));
  Rf_defineVar(fields().tape, running_tape(), traced);
  define(fields().step, Rf_ScalarInteger(step), traced);
  Rf_defineVar(fields().value, value, traced);
  Rf_setAttrib(traced, R_ClassSymbol, r_class);
  UNPROTECT(1);
  return traced;
}

SEXP step_numbered(int step) {
  return VECTOR_ELT(Rf_eval(fields().steps, running_tape()), step - 1);
}

SEXP record_step(SEXP value, SEXP inputs, SEXP backward, bool is_leaf) {
  SEXP steps = PROTECT(steps_of(inputs));
  SEXP result = value;
  if (Rf_xlength(steps) > 0 || is_leaf) {
    if (TYPEOF(value) != REALSXP) refuse_derivative("its result is not real numbers");
    SEXP placed = PROTECT(by_length(value));
    SEXP size = PROTECT(Rf_ScalarReal(static_cast<double>(Rf_xlength(value))));
    result = new_traced(placed, append_step(PROTECT(list_of({steps, backward, size}))));
    UNPROTECT(3);
  }
  UNPROTECT(1);
  return result;
}

double long_length() { return setting_of_tape(fields().long_length); }

bool belongs_on_host(SEXP x) {
  return !is_traced(x) && is_resident(x) &&
         static_cast<double>(Rf_xlength(x)) < setting_of_tape(fields().short_length);
}

SEXP by_length(SEXP x) {
  if (belongs_on_host(x)) return call_rule("as_host", {x});
  const bool is_long = !is_traced(x) && static_cast<double>(Rf_xlength(x)) >= long_length();
  return is_long && Rf_inherits(x, "gpu_array") == FALSE ? call_rule("as_operand", {x, R_NilValue})
                                                         : x;
}

SEXP flat(SEXP x) {
  static SEXP attributes = Base::get("attributes");
  SEXP value = value_of(x);
  const R_xlen_t count = Rf_xlength(evaluate(Rf_lang2(attributes, value), R_BaseEnv));
  if (count == 0 || (count == 1 && Rf_inherits(value, "gpu_array") == TRUE)) return x;
  SEXP elements = PROTECT(without_attributes(value));
  SEXP result = record_step(elements, PROTECT(list_of({x})), R_NilValue);
  UNPROTECT(2);
  return result;
}

SEXP call_rule(const char* function, std::initializer_list<SEXP> arguments) {
  SEXP call = PROTECT(Rf_lang1(Rf_install(function)));
  SEXP last = call;
  for (SEXP argument : arguments) last = SETCDR(last, Rf_cons(argument, R_NilValue));
  SEXP result = Rf_eval(call, own_namespace());
  UNPROTECT(1);
  return result;
}

SEXP list_of(std::initializer_list<SEXP> values) {
  SEXP list = Rf_allocVector(VECSXP, static_cast<R_xlen_t>(values.size()));
  R_xlen_t k = 0;
  for (SEXP value : values) SET_VECTOR_ELT(list, k++, value);
  return list;
}

void refuse_derivative(const char* reason) {
  call_rule("refuse_derivative", {PROTECT(Rf_mkString(reason))});
  Rf_error("%s", reason);  // Not reached.
}

}  // namespace gpuvec
