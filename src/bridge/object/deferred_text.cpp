#include "bridge/object/deferred_text.h"

#include <R_ext/Altrep.h>

// data1 is a pair of the length and the call, and data2 the strings once they are made. With no
// state of its own, the vector is saved as a plain one.
namespace gpuvec {
namespace {

R_altrep_class_t text_class;

R_xlen_t length(SEXP x) { return static_cast<R_xlen_t>(REAL(CAR(R_altrep_data1(x)))[0]); }

SEXP strings_of(SEXP x) {
  if (R_altrep_data2(x) != R_NilValue) return R_altrep_data2(x);
  PROTECT(x);
  SEXP made = PROTECT(Rf_eval(CADR(R_altrep_data1(x)), R_BaseEnv));
  if (TYPEOF(made) != STRSXP || Rf_xlength(made) != length(x))
    Rf_error("gpuvec could not make the names of a vector");
  R_set_altrep_data2(x, MAYBE_REFERENCED(made) ? Rf_shallow_duplicate(made) : made);
  SETCADR(R_altrep_data1(x), R_NilValue);
  UNPROTECT(2);
  return R_altrep_data2(x);
}

void* data_pointer(SEXP x, Rboolean /*writable*/) {
  return const_cast<void*>(DATAPTR_RO(strings_of(x)));  // The strings are this vector's own.
}

const void* data_pointer_or_null(SEXP x) {
  return R_altrep_data2(x) != R_NilValue ? DATAPTR_OR_NULL(R_altrep_data2(x)) : nullptr;
}

SEXP element(SEXP x, R_xlen_t position) { return STRING_ELT(strings_of(x), position); }

void set_element(SEXP x, R_xlen_t position, SEXP value) {
  SET_STRING_ELT(strings_of(x), position, value);
}

SEXP duplicate(SEXP x, Rboolean /*deep*/) {
  return R_altrep_data2(x) == R_NilValue ? defer_text(CADR(R_altrep_data1(x)), length(x)) : nullptr;
}

}  // namespace

void make_deferred_text_class(DllInfo* dll) {
  text_class = R_make_altstring_class("deferred_text", "gpuvec", dll);
  R_set_altrep_Length_method(text_class, length);
  R_set_altrep_Duplicate_method(text_class, duplicate);
  R_set_altvec_Dataptr_method(text_class, data_pointer);
  R_set_altvec_Dataptr_or_null_method(text_class, data_pointer_or_null);
  R_set_altstring_Elt_method(text_class, element);
  R_set_altstring_Set_elt_method(text_class, set_element);
}

SEXP defer_text(SEXP call, R_xlen_t length) {
  SEXP state = PROTECT(Rf_list2(PROTECT(Rf_ScalarReal(static_cast<double>(length))), call));
  SEXP text = R_new_altrep(text_class, state, R_NilValue);
  UNPROTECT(2);
  return text;
}

}  // namespace gpuvec
