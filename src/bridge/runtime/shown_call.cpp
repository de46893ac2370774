#include "bridge/runtime/shown_call.h"

#include <array>
#include <cstdio>

#include "bridge/object/altrep.h"

namespace gpuvec {
namespace {

bool is_written(SEXP part) {
  if (TYPEOF(part) == SYMSXP || part == R_NilValue || Rf_inherits(part, "srcref") == TRUE)
    return true;
  return Rf_isVectorAtomic(part) == TRUE && Rf_xlength(part) == 1 && Rf_isObject(part) == FALSE &&
         find_handle(part) == nullptr;
}

const char* kind_of(SEXP value) {
  if (Rf_isObject(value) == TRUE) return CHAR(STRING_ELT(Rf_getAttrib(value, R_ClassSymbol), 0));
  if (Rf_isFunction(value) == TRUE) return "function";
  if (Rf_isMatrix(value) == TRUE) return "matrix";
  if (TYPEOF(value) == PROMSXP) return "value";
  return TYPEOF(value) == REALSXP ? "numeric" : Rf_type2char(TYPEOF(value));
}

SEXP stand_in_for(SEXP value) {
  static SEXP wrapped_name = Rf_install("gpuvec_name");
  SEXP name = TYPEOF(value) == CLOSXP ? Rf_getAttrib(value, wrapped_name) : R_NilValue;
  if (name != R_NilValue) return Rf_installChar(STRING_ELT(name, 0));
  std::array<char, 80> text = {};
  std::snprintf(text.data(), text.size(), "<%s>", kind_of(value));
  return Rf_install(text.data());
}

// Code that holds no value is returned as it is, which is the usual case.
SEXP without_values(SEXP code) {
  if (TYPEOF(code) != LANGSXP && TYPEOF(code) != LISTSXP) {
    return is_written(code) ? code : stand_in_for(code);
  }
  R_CheckStack();
  SEXP copy = nullptr;
  SEXP copied_cell = nullptr;
  int place = 0;
  for (SEXP cell = code; cell != R_NilValue; cell = CDR(cell), ++place) {
    SEXP part = without_values(CAR(cell));
    if (copy == nullptr && part != CAR(cell)) {
      PROTECT(part);
      copy = PROTECT(Rf_shallow_duplicate(code));
      copied_cell = Rf_nthcdr(copy, place);
    }
    if (copy == nullptr) continue;
    SETCAR(copied_cell, part);
    copied_cell = CDR(copied_cell);
  }
  if (copy == nullptr) return code;
  UNPROTECT(2);
  return copy;
}

}  // namespace

SEXP shown_call(SEXP context) {
  static SEXP call_field = Rf_install("call");
  SEXP call = TYPEOF(context) == ENVSXP ? Rf_eval(call_field, context) : context;
  return TYPEOF(call) == LANGSXP ? without_values(call) : R_NilValue;
}

}  // namespace gpuvec
