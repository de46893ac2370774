// The entry points of gpu_generator().
#include <string>

#include "bridge/object/generator_handle.h"

using namespace gpuvec;

// [[Rcpp::export(rng = false)]]
SEXP cpp_generator(const std::string& kind, double seed, double offset, SEXP r_call) {
  return new_generator(kind, seed, offset, r_call);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_describe_generator(SEXP generator, SEXP r_call) {
  return describe_generator(generator, r_call);
}
