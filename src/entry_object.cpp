// Entry points that set the ALTREP object up, and follow it through R's serializer.
#include "bridge/object/altrep.h"
#include "bridge/object/deferred_text.h"

using namespace gpuvec;

// [[Rcpp::init]]
void register_altrep_classes(DllInfo* dll) {
  make_altrep_classes(dll);
  make_deferred_text_class(dll);
}

// [[Rcpp::export(rng = false)]]
void cpp_learn_wrappers(const Rcpp::Function& wrap) { learn_wrappers(wrap); }

// Returns whether the host copy that saving needs will be its own, to drop afterwards.
// [[Rcpp::export(rng = false)]]
bool cpp_begin_saving(SEXP object) {
  handle_of(object).being_saved = true;
  return host_copy_of(object) == R_NilValue;
}

// [[Rcpp::export(rng = false)]]
void cpp_end_saving(SEXP object, bool drop_copy) {
  handle_of(object).being_saved = false;
  if (drop_copy) set_host_copy(object, R_NilValue);
}
