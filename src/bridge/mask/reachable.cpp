#include "bridge/mask/reachable.h"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "bridge/mask/binding.h"
#include "bridge/mask/walker.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool comes_with_r(std::string_view package) {
  return is_among(package, {"base", "stats", "utils", "graphics", "grDevices", "splines"});
}

// These lead to code that no name in the user's shows, or change a vector in place. Code that frees
// memory counts too, because nothing may then be kept.
bool is_way_out(std::string_view name) {
  return is_among(name, {".C",
                         ".Call",
                         ".External",
                         ".External2",
                         ".Fortran",
                         "UseMethod",
                         "as.function",
                         "attach",
                         "class<-",
                         "body<-",
                         "dynGet",
                         "eval",
                         "eval.parent",
                         "evalq",
                         "get",
                         "get0",
                         "library",
                         "load",
                         "match.fun",
                         "mget",
                         "readRDS",
                         "require",
                         "source",
                         "structure",
                         "sys.source",
                         "getFromNamespace",
                         "getExportedValue",
                         "unserialize",
                         "numericDeriv",
                         "nls",
                         "gc",
                         "rm"});
}

bool has_harmless_classes(SEXP x) {
  SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(classes); ++k) {
    if (!is_among(CHAR(STRING_ELT(classes, k)),
                  {"AsIs",  "Date",   "POSIXct", "POSIXt",  "array",   "data.frame", "difftime",
                   "dist",  "eigen",  "factor",  "family",  "formula", "glm",        "gpu_array",
                   "lm",    "matrix", "mts",     "ordered", "prcomp",  "proc_time",  "qr",
                   "table", "tbl",    "tbl_df",  "terms",   "ts"})) {
      return false;
    }
  }
  return true;
}

// The namespace around `environment`, or null if that is the user's.
SEXP namespace_around(SEXP environment) {
  for (; environment != R_GlobalEnv && environment != R_EmptyEnv;
       environment = parent_of(environment)) {
    if (R_IsNamespaceEnv(environment) == TRUE) return environment;
  }
  return nullptr;
}

std::string_view package_of(SEXP space) { return CHAR(STRING_ELT(R_NamespaceEnvSpec(space), 0)); }

bool holds_function(SEXP symbol, SEXP scope) {
  SEXP value = peek(symbol, scope);
  return value != nullptr && Rf_isFunction(value) == TRUE;
}

class Survey {
 public:
  Survey(const Walker& root, SEXP frame) : own_package_(namespace_around(frame)) {
    visit_words(root, frame, R_NilValue, true);
    while (!closures_.empty()) {
      SEXP f = closures_.back();
      closures_.pop_back();
      std::vector<SEXP> code = {written_body_of(f)};
      for (SEXP formal = formals_of(f); formal != R_NilValue; formal = CDR(formal)) {
        code.push_back(CAR(formal));
      }
      visit_words(Walker(std::move(code)), environment_of(f), formals_of(f), false);
    }
  }

  bool is_sealed = true;
  bool reaches_arrays = false;
  std::vector<std::pair<SEXP, SEXP>> functions;  // a symbol and its owner
  Names handles, redefined, strangers;

  bool reads_what_it_calls() const { return only_read().symbols.size() < read_.symbols.size(); }

  Names only_read() const {
    Names names;
    for (SEXP symbol : read_.symbols) {
      if (!called_.has(symbol)) names.add(symbol);
    }
    return names;
  }

 private:
  void visit_words(const Walker& words, SEXP scope, SEXP formals, bool is_root) {
    Names arguments;
    for (; formals != R_NilValue; formals = CDR(formals)) arguments.add(TAG(formals));
    for (SEXP symbol : words.assigned.symbols) redefined.add(symbol);
    for (SEXP symbol : words.values.symbols) {
      if (!arguments.has(symbol) && !words.assigned.has(symbol) && holds_function(symbol, scope))
        read_.add(symbol);
    }
    for (SEXP symbol : words.called.symbols) called_.add(symbol);
    // What Vectorize() returns is a copy that must be given back, as a wrapper is.
    static SEXP vectorizer = Rf_install("Vectorize");
    if (words.called.has(vectorizer)) read_.add(vectorizer);
    for (SEXP symbol : words.called_qualified.symbols) called_.add(symbol);
    for (const Names* names : {&words.called, &words.values, &words.strings}) {
      for (SEXP symbol : names->symbols) {
        if (!arguments.has(symbol)) visit_name(symbol, scope, words, is_root);
      }
    }
    for (SEXP call : words.qualified) {
      const std::string_view package = name_of(CADR(call));
      reaches_arrays = reaches_arrays || package == "gpuvec";
      is_sealed = is_sealed && comes_with_r(package) && !is_way_out(name_of(CADDR(call)));
      if (!words.called_qualified.has(CADDR(call))) read_.add(CADDR(call));
      if (package != "gpuvec") strangers.add(CADDR(call));
    }
  }

  void visit_name(SEXP symbol, SEXP scope, const Walker& words, bool is_root) {
    const bool is_called = words.called.has(symbol);
    SEXP owner = owner_of(symbol, scope);
    // It may lower gpuvec.min_length.
    reaches_arrays = reaches_arrays || (is_called && name_of(symbol) == "options");
    // A name that nothing defines may be syntax of a package's, as `:=` is.
    if (is_way_out(name_of(symbol)) ||
        (owner == nullptr && is_called && !words.assigned.has(symbol))) {
      is_sealed = false;
    }
    if (owner == nullptr || !seen_names_.emplace(symbol, owner).second) return;
    SEXP value = peek(symbol, owner);
    if (value == nullptr) {
      is_sealed =
          is_sealed && !is_delayed(symbol, owner) && R_BindingIsActive(symbol, owner) == FALSE;
    } else if (is_root && find_handle(value) != nullptr) {
      handles.add(symbol);
    } else if (visit_value(value)) {
      functions.emplace_back(symbol, owner);
    } else if (is_called && TYPEOF(value) == CLOSXP) {
      strangers.add(symbol);
    }
    // A call passes over a variable that is no function.
    if (is_called && value != nullptr && Rf_isFunction(value) == FALSE) {
      visit_name(symbol, parent_of(owner), words, false);
    }
  }

  // Returns whether it is a function of the user's, or a list with one.
  bool visit_value(SEXP x) {
    is_sealed = is_sealed && --budget_ > 0 && TYPEOF(x) != EXTPTRSXP && has_harmless_classes(x);
    reaches_arrays = reaches_arrays || is_resident(x);
    if (TYPEOF(x) == CLOSXP) return visit_closure(x);
    if (TYPEOF(x) == ENVSXP) visit_environment(x);
    bool has_function = false;
    for (R_xlen_t k = 0; TYPEOF(x) == VECSXP && budget_ > 0 && k < Rf_xlength(x); ++k) {
      has_function = visit_value(VECTOR_ELT(x, k)) || has_function;
    }
    return has_function;
  }

  bool visit_closure(SEXP f) {
    static SEXP original = Rf_install("gpuvec_original");
    if (Rf_getAttrib(f, original) != R_NilValue) return visit_value(Rf_getAttrib(f, original));
    SEXP space = namespace_around(environment_of(f));
    const bool is_gpuvec = space == gpuvec_;
    if (space == nullptr || (space == own_package_ && !is_gpuvec)) {
      if (seen_.insert(f).second) closures_.push_back(f);
      return true;
    }
    // Its generics for R's products are made by a function, and are no sign of arrays.
    reaches_arrays = reaches_arrays || environment_of(f) == gpuvec_;
    if (is_gpuvec) return false;
    is_sealed = is_sealed && comes_with_r(package_of(space));
    // The result of Vectorize() holds a function of the user's.
    if (is_sealed && environment_of(f) != space) visit_environment(environment_of(f));
    return R_existsVarInFrame(environment_of(f), Rf_install("vectorize.args")) == TRUE;
  }

  void visit_environment(SEXP environment) {
    if (budget_ <= 0 || !seen_.insert(environment).second) return;
    if (Rf_length(environment) > budget_ || environment == R_GlobalEnv ||
        R_EnvironmentIsLocked(environment) == TRUE) {
      is_sealed = false;
      return;
    }
    const Shield names(R_lsInternal3(environment, TRUE, FALSE));
    for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
      SEXP symbol = Rf_installChar(STRING_ELT(names, k));
      if (symbol == R_DotsSymbol) continue;
      is_sealed = is_sealed && !is_delayed(symbol, environment);
      if (SEXP value = peek(symbol, environment)) visit_value(value);
    }
  }

  SEXP gpuvec_ = R_FindNamespace(Shield(make_string("gpuvec")));
  SEXP own_package_;
  // A statement's cost must not grow with the user's data.
  int budget_ = 2000;
  Names read_, called_;
  std::vector<SEXP> closures_;
  std::unordered_set<SEXP> seen_;
  std::set<std::pair<SEXP, SEXP>> seen_names_;
};

}  // namespace

SEXP survey_code(SEXP code, SEXP frame) {
  std::vector<SEXP> roots(Rf_xlength(code));
  for (R_xlen_t k = 0; k < Rf_xlength(code); ++k) roots[k] = VECTOR_ELT(code, k);
  const Walker root(std::move(roots));
  const Survey found(root, frame);
  Rcpp::StringVector functions(found.functions.size());
  Rcpp::List owners(found.functions.size());
  for (R_xlen_t k = 0; k < owners.size(); ++k) {
    functions[k] = PRINTNAME(found.functions[k].first);
    owners[k] = found.functions[k].second;
  }
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("is_sealed") = found.is_sealed, Named("functions") = functions,
      Named("owners") = owners, Named("handles") = found.handles.text(),
      Named("wholes") = root.wholes.text(), Named("reaches_arrays") = found.reaches_arrays,
      Named("assigned") = root.assigned.text(), Named("redefined") = found.redefined.text(),
      Named("strangers") = found.strangers.text(),
      Named("may_keep_wrappers") = found.reads_what_it_calls() || !found.is_sealed,
      Named("only_read") = found.only_read().text());
}

}  // namespace gpuvec
