#include "bridge/runtime/r_api.h"

#include <algorithm>
#include <csetjmp>
#include <utility>

#include "core/graph/type_info.h"

namespace gpuvec {
namespace {

SEXP loaded_namespace = nullptr;

}  // namespace

SEXP own_namespace() { return loaded_namespace; }

void set_namespace(SEXP package) {
  R_PreserveObject(package);
  if (SEXP earlier = std::exchange(loaded_namespace, package)) R_ReleaseObject(earlier);
}

// Rcpp::unwindProtect() allocates a token at each call, and an operator makes several calls.
// This keeps one until a jump takes it.
SEXP safely(const std::function<SEXP()>& code) {
  static SEXP spare_token = nullptr;
  SEXP token = std::exchange(spare_token, nullptr);
  if (token == nullptr) {
    token = R_MakeUnwindCont();
    R_PreserveObject(token);
  }
  std::jmp_buf landing;
  // Rcpp resumes the jump at the entry point, and releases the token.
  if (setjmp(landing) != 0) throw Rcpp::LongjumpException(token);
  const auto run = [](void* data) { return (*static_cast<std::function<SEXP()>*>(data))(); };
  const auto after = [](void* target, Rboolean jumped) {
    if (jumped == TRUE) std::longjmp(*static_cast<std::jmp_buf*>(target), 1);
  };
  SEXP result =
      R_UnwindProtect(run, const_cast<std::function<SEXP()>*>(&code), after, &landing, token);
  SETCAR(token, R_NilValue);  // It holds the result, which must stay collectable.
  if (spare_token != nullptr) R_ReleaseObject(spare_token);  // A nested call left one.
  spare_token = token;
  return result;
}

SEXP call_r(const char* function, std::initializer_list<SEXP> arguments) {
  return safely([&] {
    SEXP call = PROTECT(Rf_lang1(Rf_install(function)));
    SEXP last = call;
    for (SEXP argument : arguments) {
      SETCDR(last, Rf_cons(Rf_lang2(R_QuoteSymbol, argument), R_NilValue));
      last = CDR(last);
    }
    SEXP result = Rf_eval(call, loaded_namespace);
    UNPROTECT(1);
    return result;
  });
}

int running_r_version() {
  static const int version = Rf_asInteger(call_r("r_version_code"));
  return version;
}

AltrepKind altrep_kind_of(SEXP x) {
#if R_VERSION >= R_Version(4, 6, 0)
  return {R_altrep_class_name(x), R_altrep_class_package(x)};
#else
  return {ALTREP_CLASS(x)};
#endif
}

bool is_compact_sequence(SEXP x) {
  static const Rcpp::List* const examples = new Rcpp::List(call_r("compact_sequences"));
  const auto is_like = [x](SEXP example) {
    return ALTREP(example) != 0 && altrep_kind_of(example) == altrep_kind_of(x);
  };
  return ALTREP(x) != 0 && DATAPTR_OR_NULL(x) == nullptr &&
         std::any_of(examples->begin(), examples->end(), is_like);
}

SEXP make_string(const char* text) {
  return safely([&] { return Rf_mkString(text); });
}

SEXP preserved_string(const char* text) {
  SEXP string = Rf_mkString(text);
  R_PreserveObject(string);
  MARK_NOT_MUTABLE(string);
  return string;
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
