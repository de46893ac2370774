#include "bridge/mask/walker.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "bridge/mask/binding.h"
#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

// Symbols are never collected, so other text is kept out.
bool may_be_name(SEXP code) {
  if (TYPEOF(code) != STRSXP || Rf_xlength(code) != 1) return false;
  const std::string_view text = CHAR(STRING_ELT(code, 0));
  return !text.empty() && text.size() <= 64 &&
         std::all_of(text.begin(), text.end(), [](char c) { return c > ' ' && c <= '~'; });
}

bool is_qualified(SEXP code) {
  return TYPEOF(code) == LANGSXP && Rf_length(code) == 3 &&
         (CAR(code) == R_DoubleColonSymbol || CAR(code) == R_TripleColonSymbol);
}

bool reads_a_part(std::string_view function) {
  return function == "[" || function == "[[" || function == "length" || function == "dim" ||
         function == "nrow" || function == "ncol";
}

// These call a function that they are given, and do not keep it.
bool only_calls_back(std::string_view function) {
  constexpr std::array<std::string_view, 16> callers = {
      "Filter",    "Map",     "Reduce", "apply",
      "integrate", "lapply",  "mapply", "optim",
      "optimize",  "outer",   "sapply", "tapply",
      "tryCatch",  "uniroot", "vapply", "withCallingHandlers"};
  return std::find(callers.begin(), callers.end(), function) != callers.end();
}

Rcpp::List list_of(const std::vector<SEXP>& items) {
  Rcpp::List list(items.size());
  std::copy(items.begin(), items.end(), list.begin());
  return list;
}

}  // namespace

std::string_view name_of(SEXP symbol) {
  return TYPEOF(symbol) == SYMSXP ? CHAR(PRINTNAME(symbol)) : "";
}

void Names::add(SEXP symbol) {
  const std::string_view name = name_of(symbol);
  const bool is_dot = name.substr(0, 2) == "..";
  if (!name.empty() && !is_dot && seen_.insert(symbol).second) symbols.push_back(symbol);
}

Rcpp::StringVector Names::text() const {
  Rcpp::StringVector names(symbols.size());
  std::transform(symbols.begin(), symbols.end(), names.begin(), PRINTNAME);
  return names;
}

Walker::Walker(std::vector<SEXP> roots) : pending_(std::move(roots)) {
  while (!pending_.empty()) {
    SEXP code = pending_.back();
    pending_.pop_back();
    if (TYPEOF(code) == LANGSXP) visit_call(code);
    if (may_be_name(code)) strings.add(Rf_installChar(STRING_ELT(code, 0)));
    has_dots = has_dots || name_of(code).substr(0, 2) == "..";
    values.add(code);
    wholes.add(code);
  }
}

void Walker::visit_all(SEXP cells) {
  for (; cells != R_NilValue; cells = CDR(cells)) pending_.push_back(CAR(cells));
}

void Walker::visit_call(SEXP call) {
  const std::string_view head = name_of(CAR(call));
  const int arity = Rf_length(CDR(call));
  called.add(CAR(call));
  has_computed_call = has_computed_call || head.empty();
  if (head.empty()) pending_.push_back(CAR(call));
  if (is_qualified(CAR(call))) called_qualified.add(CADDR(CAR(call)));
  if (is_qualified(call)) return qualified.push_back(call);
  if (reads_a_part(head) && arity > 0 && !name_of(CADR(call)).empty() &&
      name_of(CADR(call)).substr(0, 2) != "..") {
    values.add(CADR(call));
    return visit_all(CDDR(call));
  }
  if (arity == 2 && (head == "$" || head == "@")) return pending_.push_back(CADR(call));
  if (arity == 2 && (head == "<-" || head == "=" || head == "<<-")) return visit_assignment(call);
  if (arity >= 2 && head == "function" && Rf_isList(CADR(call)) == TRUE) {
    for (SEXP formal = CADR(call); formal != R_NilValue; formal = CDR(formal)) {
      assigned.add(TAG(formal));
    }
    visit_all(CADR(call));
    if (passed_on_.count(call) == 0) functions.push_back(CADDR(call));
  }
  for (SEXP cell = only_calls_back(head) ? CDR(call) : R_NilValue; cell != R_NilValue;
       cell = CDR(cell)) {
    passed_on_.insert(CAR(cell));
  }
  if (arity == 3 && head == "for") {
    assigned.add(CADR(call));
    if (TYPEOF(CADDR(call)) == LANGSXP) ranges.push_back(CADDR(call));
  }
  visit_all(CDR(call));
}

void Walker::visit_assignment(SEXP call) {
  SEXP target = CADR(call);
  pending_.push_back(CADDR(call));
  if (TYPEOF(target) == LANGSXP) {
    pending_.push_back(target);
    const bool is_local = name_of(CAR(call)) != "<<-";
    if (is_local && CAR(target) == R_BracketSymbol && TYPEOF(CADR(target)) == SYMSXP) {
      subassignments.push_back(call);
    }
  }
  for (; TYPEOF(target) == LANGSXP; target = CADR(target)) {
    const std::string getter(name_of(CAR(target)));
    if (!getter.empty()) called.add(Rf_install((getter + "<-").c_str()));
  }
  assigned.add(may_be_name(target) ? Rf_installChar(STRING_ELT(target, 0)) : target);
}

SEXP walk_code(SEXP code) {
  std::vector<SEXP> roots = {code};
  for (R_xlen_t k = 0; TYPEOF(code) == VECSXP && k < Rf_xlength(code); ++k) {
    roots.push_back(VECTOR_ELT(code, k));
  }
  const Walker found(std::move(roots));
  Rcpp::List assignments(found.subassignments.size());
  std::transform(found.subassignments.begin(), found.subassignments.end(), assignments.begin(),
                 [](SEXP call) {
                   SEXP value = TYPEOF(CADDR(call)) == SYMSXP ? CADDR(call) : R_NilValue;
                   // The walker takes its roots from the last.
                   return list_of(Walker({value, CADR(call), CADR(CADR(call))}).values.symbols);
                 });
  using Rcpp::Named;
  return Rcpp::List::create(
      Named("called") = found.called.text(), Named("values") = found.values.text(),
      Named("strings") = found.strings.text(), Named("assigned") = found.assigned.text(),
      Named("functions") = list_of(found.functions), Named("ranges") = list_of(found.ranges),
      Named("subassignments") = list_of(found.subassignments), Named("assignments") = assignments);
}

bool uses_only(SEXP code, SEXP frame, SEXP functions, i64 length) {
  const Walker found({code});
  const auto is_listed = [&](SEXP symbol) {
    return R_existsVarInFrame(functions, symbol) == TRUE &&
           peek(symbol, frame) == peek(symbol, functions);
  };
  const auto is_known = [&](SEXP symbol) {
    SEXP x = peek(symbol, frame);
    return x != nullptr && is_operand(x) && (Rf_xlength(x) == 1 || Rf_xlength(x) == length);
  };
  const std::vector<SEXP>& called = found.called.symbols;
  const std::vector<SEXP>& values = found.values.symbols;
  return !found.has_computed_call && !found.has_dots && found.strings.symbols.empty() &&
         std::all_of(called.begin(), called.end(), is_listed) &&
         std::all_of(values.begin(), values.end(), is_known);
}

}  // namespace gpuvec
