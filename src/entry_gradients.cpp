// Entry points for gradients. R's errors jump over them, as a rule's would otherwise lose its call.
#include "bridge/gradient/partials.h"
#include "bridge/gradient/rule_call.h"
#include "bridge/gradient/sweep.h"
#include "bridge/gradient/tape.h"
#include "bridge/gradient/tape_uploads.h"

using namespace gpuvec;

namespace {

// Applies a call's rule, with the arguments that .External2() passes.
SEXP apply_rule_in(SEXP /*call*/, SEXP /*primitive*/, SEXP /*arguments*/, SEXP frame) {
  BEGIN_RCPP
  return apply_rule(frame);
  END_RCPP
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_are_traced(SEXP values) {
  SEXP found = Rf_allocVector(LGLSXP, Rf_xlength(values));
  const bool is_list = TYPEOF(values) == VECSXP;
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k)
    LOGICAL(found)[k] = static_cast<int>(is_list && is_traced(VECTOR_ELT(values, k)));
  return found;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_value_of(SEXP x) { return value_of(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_untraced(SEXP values) {
  if (TYPEOF(values) != VECSXP) return values;
  SEXP found = Rf_shallow_duplicate(values);
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k)
    SET_VECTOR_ELT(found, k, value_of(VECTOR_ELT(values, k)));
  return found;
}

// Another `value` for the step of the traced `x`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_with_step_of(SEXP value, SEXP x) { return new_traced(value, step_of(x)); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_record_step(SEXP value, SEXP inputs, SEXP backward, bool is_leaf) {
  return record_step(value, inputs, backward, is_leaf);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_record_partials(SEXP value, SEXP operands, SEXP slopes, SEXP common) {
  return record_partials(value, operands, slopes, common);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_by_length(SEXP x) { return by_length(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_flat(SEXP x) { return flat(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_strong_product(SEXP a, SEXP b) { return strong_product(a, b); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_sweep_back(SEXP output, SEXP seed, SEXP leaves, bool is_recorded) {
  return sweep_back(output, seed, leaves, is_recorded);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_uploaded(SEXP x) { return uploaded(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_upload_of(SEXP x) { return upload_of(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_rule_routine() { return routine_for_r(apply_rule_in); }
