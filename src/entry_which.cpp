// The entry point for gpu_which_max() and gpu_which_min().
#include <cmath>
#include <string>
#include <utility>

#include "bridge/object/operand.h"
#include "core/algorithms/search.h"
#include "core/runtime/error.h"

using namespace gpuvec;

namespace {

i64 count_runs(const Call& call, SEXP x, SEXP size) {
  if (size == R_NilValue) return Rf_isMatrix(x) == TRUE ? Rf_ncols(x) : 1;
  double given = 0;
  if (is_operand(size) && Rf_xlength(size) == 1 &&
      (TYPEOF(size) == INTSXP || TYPEOF(size) == REALSXP)) {
    safely([&] {
      given = Rf_asReal(size);
      return R_NilValue;
    });
  }
  if (!(given >= 1 && given <= R_XLEN_T_MAX && given == std::floor(given))) {
    call.reject("size", size, "a whole number from 1 to 2^52");
  }
  const auto run_length = static_cast<i64>(given);
  const i64 length = Rf_xlength(x);
  if (length % run_length == 0) return length / run_length;
  throw Error(Fault::non_conformable, "The length of `x`, " + std::to_string(length) +
                                          ", is not a multiple of `size`, " +
                                          std::to_string(run_length) + ".");
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_which_extreme(SEXP x, SEXP size, bool by_magnitude, bool lowest, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    const bool is_complex = TYPEOF(x) == CPLXSXP;
    if (is_complex && !by_magnitude) call.reject("x", x, "real unless `abs` is TRUE");
    const i64 runs = count_runs(call, x, size);
    NodePtr values = to_precision(borrow_node(call, x, "x"), is_complex ? Type::c128 : Type::f64);
    if (by_magnitude) values = compute(Op::modulus, values);
    if (lowest) values = compute(Op::negate, values);
    NodePtr found = first_maxima(call.engine(), values, runs);
    const SEXPTYPE r_type = r_type_for(found->type());
    return make_array(call, std::move(found), r_type);
  });
}
