#include "bridge/mask/disguise.h"

namespace gpuvec {
namespace {

// `disguise` holds the value to give, the running call, and the call as the user wrote it.
SEXP drop_disguise(SEXP disguise) {
  PROTECT(disguise);
  SEXP value = PROTECT(Rf_eval(CAR(disguise), R_BaseEnv));
  SETCAR(disguise, R_NilValue);
  for (SEXP cell = CADR(disguise), original = CADDR(disguise); cell != R_NilValue;
       cell = CDR(cell), original = CDR(original)) {
    SETCAR(cell, CAR(original));
  }
  UNPROTECT(2);
  return value;
}

// `cell` is the last that differs from `original`. It gets code that gives its value and puts all
// the cells back.
void add_undoing(SEXP call, SEXP cell, SEXP original) {
  static SEXP routine = [] {
    SEXP found = routine_for_r(drop_disguise);
    R_PreserveObject(found);
    return found;
  }();
  SEXP disguise = PROTECT(Rf_list4(CAR(cell), call, original, R_NilValue));
  SEXP undoing = Rf_lang3(base().dot_call, routine, disguise);
  // The code is still running when its cell lets go of it.
  SETCADDDR(disguise, undoing);
  SETCAR(cell, undoing);
  UNPROTECT(1);
}

struct {
  Work work;
  SEXP data, frame;
} awaited;

}  // namespace

SEXP quoted(SEXP value) {
  const bool is_code =
      TYPEOF(value) == SYMSXP || TYPEOF(value) == LANGSXP || TYPEOF(value) == BCODESXP;
  return is_code ? Rf_lang2(base().quote, value) : value;
}

SEXP copy_of_call(SEXP call) {
  SEXP copy = PROTECT(Rf_lcons(CAR(call), R_NilValue));
  SEXP last = copy;
  for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell)) {
    last = SETCDR(last, Rf_cons(CAR(cell), R_NilValue));
    SET_TAG(last, TAG(cell));
  }
  UNPROTECT(1);
  return copy;
}

SEXP disguised_call(SEXP f, SEXP call) {
  SEXP copy = PROTECT(copy_of_call(call));
  SETCAR(copy, f);
  add_undoing(copy, copy, call);
  UNPROTECT(1);
  return copy;
}

SEXP call_primitive(SEXP primitive, SEXP frame, Dots& dots, int evaluated) {
  static SEXP compiled_value = Rf_install("*vtmp*");
  SEXP original = PROTECT(copy_of_call(PROTECT(call_of(frame))));
  SEXP caller = PROTECT(caller_of(frame));
  for (SEXP cell = original; cell != R_NilValue; cell = CDR(cell)) {
    // Byte code gives the value of an assignment this name, but has no such variable.
    if (CAR(cell) == compiled_value) SETCAR(cell, quoted(dots.at(count_dots(frame) - 1)));
  }
  SEXP call = PROTECT(copy_of_call(original));
  SETCAR(call, primitive);
  SEXP last_changed = call;
  SEXP cell = CDR(call);
  int cell_index = 0;
  dots.each(evaluated, [&](int index, SEXP value) {
    for (; cell != R_NilValue; cell = CDR(cell)) {
      const int width = CAR(cell) == R_DotsSymbol ? count_dots(caller) : 1;
      if (index < cell_index + width) break;
      cell_index += width;
    }
    // Dots that were passed on have been forced, and constants stand for themselves.
    if (CAR(cell) == R_DotsSymbol || (TYPEOF(CAR(cell)) != SYMSXP && TYPEOF(CAR(cell)) != LANGSXP))
      return;
    SETCAR(cell, quoted(value));
    last_changed = cell;
  });
  add_undoing(call, last_changed, original);
  PROTECT(CAR(last_changed));
  SEXP result = Rf_eval(call, caller);
  UNPROTECT(5);
  return result;
}

SEXP call_with_values(SEXP f, SEXP call, const SEXP* values, SEXP scope) {
  SEXP copy = PROTECT(copy_of_call(call));
  SETCAR(copy, f);
  SEXP last_changed = copy;
  for (SEXP cell = CDR(copy); cell != R_NilValue; cell = CDR(cell), ++values) {
    if (*values == nullptr) continue;
    SETCAR(cell, *values);
    last_changed = cell;
  }
  // A closure has all its arguments before it evaluates one, and may fail before it reads the last.
  if (TYPEOF(f) == CLOSXP) {
    last_changed = CDR(copy);
    SETCAR(last_changed, Rf_eval(CAR(last_changed), scope));
  }
  add_undoing(copy, last_changed, call);
  PROTECT(CAR(last_changed));
  SEXP result = Rf_eval(copy, scope);
  UNPROTECT(2);
  return result;
}

SEXP beneath_call(SEXP shown, Work work, SEXP data, SEXP frame, SEXP package) {
  static SEXP relay = Rf_install("relay_frame");
  if (shown == R_NilValue) return work(data, frame);
  PROTECT(shown);
  SEXP call = PROTECT(disguised_call(Rf_eval(relay, package), shown));
  awaited = {work, data, frame};
  SEXP result = Rf_eval(call, frame);
  UNPROTECT(2);
  return result;
}

SEXP resume_work() { return awaited.work(awaited.data, awaited.frame); }

SEXP call_default_method(SEXP primitive, SEXP frame) {
  SEXP call = PROTECT(Rf_lang2(CAR(call_of(frame)), R_DotsSymbol));
  SEXP result = Rf_eval(PROTECT(disguised_call(primitive, call)), frame);
  UNPROTECT(2);
  return result;
}

}  // namespace gpuvec
