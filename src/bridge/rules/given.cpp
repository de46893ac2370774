#include "bridge/rules/given.h"

#include <algorithm>

#include "bridge/mask/binding.h"
#include "bridge/object/altrep.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {

bool is_bare(SEXP x) {
  if (x == nullptr || !is_operand(x) || TYPEOF(x) == CPLXSXP || Rf_xlength(x) == 0) return false;
  SEXP object = find_handle(x);
  if (object != nullptr ? !handle_of(object).node() : Rf_isObject(x) == TRUE) return false;
  const Shape shape = shape_of(x);
  return shape.names == R_NilValue && shape.dimnames == R_NilValue && Rf_xlength(shape.dim) != 1 &&
         Rf_xlength(Rf_getAttrib(x, R_ClassSymbol)) <= 1 &&
         (shape.dim == R_NilValue || Rf_getAttrib(shape.dim, R_NamesSymbol) == R_NilValue);
}

bool Given::has(int required, int allowed) const {
  const auto is_there = [](SEXP value) { return value != nullptr; };
  return std::all_of(values.begin(), values.begin() + required, is_there) &&
         std::none_of(values.begin() + allowed, values.end(), is_there);
}

bool leads(SEXP x) { return Rf_isObject(x) == TRUE || placing().attempt != nullptr; }

f64 number_in(SEXP x) {
  const bool is_number = is_bare(x) && Rf_xlength(x) == 1 && find_handle(x) == nullptr;
  return is_number ? Rf_asReal(x) : ops::na<f64>();
}

int flag_in(SEXP x, bool by_default) {
  if (x == nullptr) return static_cast<int>(by_default);
  return TYPEOF(x) == LGLSXP && number_in(x) >= 0 ? static_cast<int>(number_in(x) > 0) : -1;
}

const char* which_function(SEXP f, SEXP caller, std::initializer_list<const char*> names) {
  static SEXP wrapped = Rf_install("gpuvec_original");
  if (TYPEOF(f) == STRSXP && Rf_xlength(f) == 1 && STRING_ELT(f, 0) != R_BlankString) {
    f = safely([&] {
      SEXP found = peek(Rf_installChar(STRING_ELT(f, 0)), caller);
      return found != nullptr ? found : R_NilValue;
    });
  }
  if (TYPEOF(f) == CLOSXP && Rf_getAttrib(f, wrapped) != R_NilValue) f = Rf_getAttrib(f, wrapped);
  const auto is_it = [f](const char* name) { return Rf_eval(Rf_install(name), R_BaseEnv) == f; };
  const auto* found = std::find_if(names.begin(), names.end(), is_it);
  return found != names.end() ? *found : nullptr;
}

}  // namespace gpuvec
