// Entry points that read and replace some elements of an array.
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/subsetting.h"

using namespace gpuvec;

// The elements of `x` at the one-based `positions`, in the shape of those.
// [[Rcpp::export(rng = false)]]
SEXP cpp_gather(SEXP x, SEXP positions, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    const Selection selection = select_in_vector(call, positions, Rf_xlength(x));
    if (selection.positions->length() != Rf_xlength(positions)) {
      call.reject("positions", positions, "from 1, or NA");
    }
    return pick(call, x, selection, shape_of(positions));
  });
}

// x[i], for an `x` with no names.
// [[Rcpp::export(rng = false)]]
SEXP cpp_pick_elements(SEXP x, SEXP subscript, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    return pick(call, x, select_elements(call, x, subscript));
  });
}

// x[i, j, ...].
// [[Rcpp::export(rng = false)]]
SEXP cpp_pick_block(SEXP x, SEXP subscripts, SEXP labels, bool drop, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, x, "x");
    return pick_block(call, x, subscripts, labels, drop);
  });
}

// `x` after x[...] <- value.
// [[Rcpp::export(rng = false)]]
SEXP cpp_assign(SEXP x, SEXP subscripts, SEXP value, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, x, "x");
    require_operand(call, value, "value");
    return with_assigned(call, x, subscripts, value);
  });
}

// Which of these arguments were left empty, as the first of x[, 1] is.
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_gaps(SEXP values) {
  std::vector<bool> gaps(Rf_xlength(values));
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k) gaps[k] = VECTOR_ELT(values, k) == R_MissingArg;
  return gaps;
}
