#include "bridge/gradient/tape_uploads.h"

#include "bridge/gradient/tape.h"

namespace gpuvec {
namespace {

// Null if the pairlist has no entry for `x`. Each is a list of some data and their copy.
SEXP entry_for(SEXP x, SEXP entries) {
  for (; entries != R_NilValue; entries = CDR(entries)) {
    if (VECTOR_ELT(CAR(entries), 0) == x) return CAR(entries);
  }
  return nullptr;
}

}  // namespace

bool is_for_upload(SEXP x) {
  const bool is_real = TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP;
  return is_real && (Rf_isObject(x) == FALSE || Rf_isFactor(x) == TRUE) &&
         static_cast<double>(Rf_xlength(x)) >= long_length();
}

SEXP upload_of(SEXP x) {
  static SEXP field = Rf_install("uploads");
  static SEXP used_field = Rf_install("used");
  static SEXP kept_field = Rf_install("kept");
  SEXP uploads = Rf_eval(field, running_tape());
  if (SEXP entry = entry_for(x, Rf_eval(used_field, uploads))) return VECTOR_ELT(entry, 1);
  SEXP entry = entry_for(x, Rf_eval(kept_field, uploads));
  SEXP copy = PROTECT(entry != nullptr ? VECTOR_ELT(entry, 1) : call_rule("new_upload", {x}));
  SEXP used = Rf_cons(PROTECT(list_of({x, copy})), Rf_eval(used_field, uploads));
  Rf_defineVar(used_field, PROTECT(used), uploads);
  UNPROTECT(3);
  return copy;
}

}  // namespace gpuvec
