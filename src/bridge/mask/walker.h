// The one walker over R code. Masks, batches and the host's copies of a function all learn from it
// what names the code uses. It keeps its own stack, so the depth of the code does not matter.
//
// For `y[i] <- f(x$a, "g")` it finds:
//
//   called        <-  [<-  [  f  $
//   values        y  i  x
//   strings       g
//   assigned      y
//   assignments   list(y, i)
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// Empty unless it is a symbol.
std::string_view name_of(SEXP symbol);

// Symbols, each once, in the order in which they were met.
class Names {
 public:
  void add(SEXP symbol);
  bool has(SEXP symbol) const { return seen_.count(symbol) != 0; }
  Rcpp::StringVector text() const;

  std::vector<SEXP> symbols;

 private:
  std::unordered_set<SEXP> seen_;
};

class Walker {
 public:
  explicit Walker(std::vector<SEXP> roots);

  // walk_code() describes these.
  Names called, values, strings, assigned;
  std::vector<SEXP> functions, ranges, subassignments;
  // The values that are read otherwise than by a subscript, or for their extents.
  Names wholes;
  // The calls of `::` and `:::`, and the names in those that are at the head of a call.
  std::vector<SEXP> qualified;
  Names called_qualified;
  bool has_computed_call = false;
  bool has_dots = false;

 private:
  void visit_all(SEXP cells);
  void visit_call(SEXP call);
  void visit_assignment(SEXP call);

  std::vector<SEXP> pending_;
  std::unordered_set<SEXP> passed_on_;
};

// `code` is an expression, or a list of them. The result is a list:
//
// - `called`, `values` and `strings`: the names at the head of a call, those that are read, and the
//   short strings, any of which may name a function.
// - `assigned`: the variables that the code sets, and the arguments of its functions.
// - `functions`: the bodies of the functions that it makes, unless only for the length of a call,
//   as for sapply().
// - `ranges`: the calls that its `for` loops run over.
// - `subassignments`: each call of the form `y[...] <- value`.
// - `assignments`: for each of those, the symbol `y`, those in the subscripts, and
//   `value` if that is one.
SEXP walk_code(SEXP code);

// Whether `code`, in `frame`, would call only the functions that the environment `functions` has by
// the same names, and read only numbers that are known already and are one or `length` long.
bool uses_only(SEXP code, SEXP frame, SEXP functions, i64 length);

}  // namespace gpuvec
