// Entry points that move, store and release arrays.
#include <vector>

#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shape.h"
#include "core/graph/planner.h"

using namespace gpuvec;

// [[Rcpp::export(rng = false)]]
SEXP cpp_as_gpu(SEXP x, SEXP precision, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, x, "x");
    const Type own = type_of_operand(x);
    const Type type = wants_single(call, precision, is_single(own)) ? narrowed(own) : widened(own);
    return make_array(call, put_on_device(call, x, "x", type), TYPEOF(x), shape_of(x));
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_as_host(SEXP x, SEXP r_call) {
  if (!is_gpu_value(x) && find_handle(x) == nullptr) return x;
  return Call::run(r_call, [&](Call& call) -> SEXP {
    SEXP object = find_handle(x);
    const Shield result(object != nullptr ? copy_to_host(call, object, "x")
                                          : safely([x] { return Rf_shallow_duplicate(x); }));
    copy_attributes(result, x);
    unmark(result);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
void cpp_eval(SEXP x) {
  SEXP object = find_handle(x);
  if (object == nullptr) return;
  Call::run(Call::of_caller, [&](Call& call) {
    Engine& engine = call.engine();
    require_not_freed(handle_of(object), "x");
    if (const NodePtr node = readable_node(call, handle_of(object))) store(engine, node);
    engine.wait();
    return R_NilValue;
  });
}

// Like gpu_eval(), with no wait for the device.
// [[Rcpp::export(rng = false)]]
SEXP cpp_stored(SEXP x, SEXP r_call) {
  if (find_handle(x) == nullptr) return x;
  return Call::run(r_call, [&](Call& call) {
    store(call.engine(), node_of(call, x, "x"));
    return x;
  });
}

// [[Rcpp::export(rng = false)]]
void cpp_free(SEXP x) {
  if (SEXP object = find_handle(x)) handle_of(object).let_go(Handle::State::freed);
}

// Another handle to the same values, with the same attributes, that gpu_free() treats apart.
// [[Rcpp::export(rng = false)]]
SEXP cpp_new_handle(SEXP x, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, x, "x");
    const Shield result(make_result(call, node_of(call, x, "x"), TYPEOF(x)));
    copy_attributes(result, x);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_single(SEXP x) { return is_single(type_of_operand(x)); }

// Whether `x` has the class or is a handle. A bare handle has no class, and readRDS() returns the
// class with no handle.
// [[Rcpp::export(rng = false)]]
SEXP cpp_is_resident(SEXP x) { return Rf_ScalarLogical(static_cast<int>(is_resident(x))); }

// [[Rcpp::export(rng = false)]]
SEXP cpp_is_operand(SEXP x) { return Rf_ScalarLogical(static_cast<int>(is_operand(x))); }

// Where the values of `x` are: "plain" (no handle), "lazy", "stored", "copied" (to the host as
// well), "exposed" or "freed".
// [[Rcpp::export(rng = false)]]
const char* cpp_state(SEXP x) {
  SEXP object = find_handle(x);
  if (object == nullptr) return "plain";
  const Handle& handle = handle_of(object);
  if (handle.state() == Handle::State::freed) return "freed";
  if (handle.state() == Handle::State::exposed) return "exposed";
  if (host_copy_of(object) != R_NilValue) return "copied";
  return handle.node()->is_stored() ? "stored" : "lazy";
}

// [[Rcpp::export(rng = false)]]
void cpp_require_not_freed(SEXP x, SEXP r_call) {
  Call::run(r_call, [&](Call& /*call*/) {
    if (SEXP object = find_handle(x)) require_not_freed(handle_of(object), "x");
    return R_NilValue;
  });
}

// Whether a result that the host made from `values` is single, as an operator's would be.
// [[Rcpp::export(rng = false)]]
bool cpp_stays_single(SEXP values) {
  std::vector<SEXP> numbers;
  for (R_xlen_t k = 0; k < Rf_xlength(values); ++k) {
    SEXP value = VECTOR_ELT(values, k);
    if (is_number_type(TYPEOF(value))) numbers.push_back(value);
  }
  return is_single(common_type(numbers));
}

// `result` is a handle that nothing else has seen yet.
// [[Rcpp::export(rng = false)]]
SEXP cpp_with_attributes_of(SEXP result, SEXP source) {
  copy_other_attributes(result, source);
  mark_as_gpu_array(result);
  return result;
}
