// Entry points for users' own kernels and objects, and for the C API.
#include "bridge/api/api_call.h"
#include "bridge/api/user_kernel.h"

using namespace gpuvec;

// [[Rcpp::init]]
void register_c_api(DllInfo* /*dll*/) { publish_api(); }

// [[Rcpp::export(rng = false)]]
void cpp_resume_jump(SEXP token) {
  R_PreserveObject(token);
  throw Rcpp::LongjumpException(token);
}

// [[Rcpp::export(rng = false)]]
bool cpp_free_object(SEXP x) { return free_object(x); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_describe_object(SEXP x) { return describe_object(x); }

// [[Rcpp::export(rng = false)]]
bool cpp_is_null_pointer(SEXP x) {
  return TYPEOF(x) != EXTPTRSXP || R_ExternalPtrAddr(x) == nullptr;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_new_kernel(SEXP code, SEXP name, SEXP r_call) { return new_kernel(code, name, r_call); }

// [[Rcpp::export(rng = false)]]
void cpp_name_kernel_arguments(SEXP pointer, SEXP names) { name_kernel_arguments(pointer, names); }

// Saved kernels call this by name, so it must stay as it is.
// [[Rcpp::export(rng = false)]]
SEXP cpp_launch(SEXP pointer, SEXP values, SEXP settings) {
  return launch_kernel(pointer, values, settings);
}
