// The entry point of gpu_sample().
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "bridge/runtime/randomness.h"
#include "core/algorithms/sampling.h"
#include "core/algorithms/search.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"

using namespace gpuvec;

namespace {

Weights checked_weights(Call& call, SEXP prob, i64 least_positive) {
  Engine& engine = call.engine();
  const NodePtr weights = promote(node_of(call, prob, "prob"), Type::f64);
  const auto refuse = [&](const std::string& requirement, const std::string& found) {
    call_r("abort_weights", {Shield(make_string(requirement.c_str())),
                             Shield(make_string(found.c_str())), Shield(call.r_call())});
  };
  const auto extremes = reduce<ops::Extremes>(engine, plan_whole(engine, weights));
  constexpr const char* range = "finite weights from 0 up";
  if (extremes.missing.count > 0) refuse(range, "a missing one");
  if (extremes.lowest() < 0) refuse(range, "a negative one");
  if (std::isinf(extremes.highest())) refuse(range, "an infinite one");
  if (extremes.highest() == 0) refuse("a positive weight", "none");
  if (extremes.lowest() == 0 && least_positive > 1) {
    const i64 positive =
        count_truths(engine, compute(Op::greater, weights, alongside(weights, 0.0))).trues;
    if (positive < least_positive) {
      refuse(std::to_string(least_positive) + " or more positive weights, one for each draw",
             std::to_string(positive));
    }
  }
  return {weights, extremes.highest()};
}

NodePtr as_subscripts(const NodePtr& positions, i64 population) {
  const NodePtr from_one =
      to_precision(compute(Op::add, positions, alongside(positions, i64{1})), Type::f64);
  return population > std::numeric_limits<i32>::max() ? from_one
                                                      : compute(Op::to_integer, from_one);
}

}  // namespace

// Elements of `x`, or their subscripts if `x` is NULL. All but the values of `prob` is checked.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sample(SEXP x, double members, double draws, bool replace, SEXP prob, SEXP generator,
                SEXP r_call) {
  return run_with_entropy(r_call, generator, [&](Call& call, Entropy& entropy) {
    Engine& engine = call.engine();
    const auto population = static_cast<i64>(members);
    const auto size = static_cast<i64>(draws);
    const NodePtr source = x == R_NilValue ? nullptr : node_of(call, x, "x");
    const Weights weights = prob == R_NilValue || population == 0
                                ? Weights{}
                                : checked_weights(call, prob, replace ? 1 : size);
    NodePtr positions = Node::empty(Type::i64);
    if (size > 0) {
      positions = weights.values ? sample_by_weight(engine, entropy, weights, size, replace)
                                 : sample_positions(engine, entropy, population, size, replace);
    }
    if (!source) {
      const NodePtr subscripts = as_subscripts(positions, population);
      return make_array(call, subscripts, r_type_for(subscripts->type()));
    }
    NodePtr picked = Node::gather(source, positions);
    keep_apart_if_small(engine, picked, *source);
    return make_array(call, std::move(picked), TYPEOF(x));
  });
}
