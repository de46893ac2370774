// Entry points that draw from a distribution, or make quasi-random points.
#include <algorithm>
#include <string>
#include <utility>

#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "bridge/runtime/randomness.h"
#include "core/algorithms/distributions.h"
#include "cuda/curand.h"

using namespace gpuvec;

namespace {

// As in stats: the length of `n`, whatever it holds, unless that is 1.
i64 count_of_draws(const Call& call, SEXP n) {
  if (Rf_isVector(n) == TRUE && Rf_xlength(n) != 1) return Rf_xlength(n);
  double count = -1;
  if (Rf_isNumeric(n) == TRUE) {
    safely([&] {
      count = Rf_asReal(n);
      return R_NilValue;
    });
  }
  if (!(count >= 0 && count <= R_XLEN_T_MAX)) call.reject("n", n, "a number from 0 to 2^52");
  return static_cast<i64>(count);
}

Parameter parameter_of(Call& call, SEXP x, const char* argument) {
  // As in stats, a table or a time series will do.
  if (Rf_isNumeric(x) == FALSE) call.reject(argument, x, "a numeric vector");
  return {promote(node_of(call, x, argument), Type::f64), !is_gpu_value(x) || Rf_xlength(x) == 1};
}

}  // namespace

// `arguments` is a named list: `n`, and then the distribution's parameters.
// [[Rcpp::export(rng = false)]]
SEXP cpp_draw(const std::string& distribution, SEXP arguments, SEXP precision, SEXP generator,
              SEXP r_call) {
  return run_with_entropy(r_call, generator, [&](Call& call, Entropy& entropy) {
    SEXP names = Rf_getAttrib(arguments, R_NamesSymbol);
    DrawRequest request = {distribution, 0, {}, {}, call.origin()};
    for (R_xlen_t k = 0; k < Rf_xlength(arguments); ++k) {
      SEXP value = VECTOR_ELT(arguments, k);
      const char* name = CHAR(STRING_ELT(names, k));
      if (value == R_MissingArg) call_r("abort_missing", {Shield(make_string(name)), r_call});
      if (k == 0) {
        request.length = count_of_draws(call, value);
      } else {
        request.parameters.push_back(parameter_of(call, value, name));
      }
    }
    if (precision != R_NilValue) {
      request.precision = wants_single(call, precision, false) ? Type::f32 : Type::f64;
    }
    const bool lacks_values =
        std::any_of(request.parameters.begin(), request.parameters.end(),
                    [](const Parameter& parameter) { return parameter.values->length() == 0; });
    if (lacks_values && request.length > 0) call.warn("NAs produced");
    const NodePtr draws =
        lacks_values ? missing_draws(request) : draw(call.engine(), entropy, request);
    return make_array(call, draws, r_type_for(draws->type()));
  });
}

// The arguments have been checked. The points come one dimension after another, with no `dim`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sobol(int points, int dimensions, bool scramble, double skip, SEXP r_call) {
  return run_with_entropy(r_call, R_NilValue, [&](Call& call, Entropy& entropy) {
    Engine& engine = call.engine();
    const auto sequence = cuda::open_sequence(
        engine, {"sobol", 0, static_cast<u64>(skip), static_cast<u32>(dimensions)});
    const i64 length = i64{points} * dimensions;
    if (length == 0) return make_array(call, Node::empty(Type::f64), REALSXP);
    NodePtr values =
        Node::stored(Type::f64, length, engine.memory.allocate(bytes_of(Type::f64, length)));
    sequence->write(Output::uniform_f64, values->data(), length);
    ++engine.counts.launches;
    if (scramble) {
      const NodePtr dimension =
          compute(Op::quotient, Node::position(length), alongside(values, i64{points}));
      values = compute(Op::scramble, alongside(values, entropy.key()), dimension, values);
    }
    return make_array(call, std::move(values), REALSXP);
  });
}
