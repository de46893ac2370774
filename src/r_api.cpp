#include "r_api.h"

#include "core/type_info.h"

namespace gpuvec {

SEXP safely(const std::function<SEXP()>& code) {
  const auto run = [](void* data) { return (*static_cast<std::function<SEXP()>*>(data))(); };
  return Rcpp::unwindProtect(run, const_cast<std::function<SEXP()>*>(&code));
}

SEXP call_r(const char* function, std::initializer_list<SEXP> arguments) {
  return safely([&] {
    SEXP home = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("gpuvec"))));
    SEXP call = PROTECT(Rf_lang1(Rf_install(function)));
    SEXP last = call;
    for (SEXP argument : arguments) {
      SETCDR(last, Rf_cons(Rf_lang2(R_QuoteSymbol, argument), R_NilValue));
      last = CDR(last);
    }
    SEXP result = Rf_eval(call, home);
    UNPROTECT(3);
    return result;
  });
}

SEXP make_string(const char* text) {
  return safely([&] { return Rf_mkString(text); });
}

bool is_number_type(SEXPTYPE r_type) {
  return r_type == LGLSXP || r_type == INTSXP || r_type == REALSXP || r_type == CPLXSXP;
}

Type type_in_r(SEXPTYPE r_type) {
  if (r_type == REALSXP) return Type::f64;
  return r_type == CPLXSXP ? Type::c128 : Type::i32;
}

SEXPTYPE r_type_for(Type type) {
  if (type == Type::i32) return INTSXP;
  return is_complex_type(type) ? CPLXSXP : REALSXP;
}

void* elements_of(SEXP vector) {
  switch (TYPEOF(vector)) {
    case LGLSXP:
      return LOGICAL(vector);
    case INTSXP:
      return INTEGER(vector);
    case REALSXP:
      return REAL(vector);
    default:
      return COMPLEX(vector);
  }
}

}  // namespace gpuvec
