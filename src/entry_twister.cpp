// Entry points that continue R's own stream of random numbers on the device.
#include <R_ext/Utils.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "bridge/object/handle.h"
#include "bridge/object/operand.h"
#include "core/algorithms/host_twister.h"
#include "core/algorithms/twister.h"
#include "core/runtime/transfer.h"

using namespace gpuvec;

namespace {

HostTwister twister_of(SEXP seed) {
  return {INTEGER(seed)[1], reinterpret_cast<const u32*>(INTEGER(seed) + 2)};
}

// Gives `x` the attribute `name`: the `seed`, moved on to the state of the `twister`.
void attach_seed(SEXP x, const char* name, SEXP seed, const HostTwister& twister) {
  safely([&] {
    SEXP later = PROTECT(Rf_duplicate(seed));
    INTEGER(later)[1] = twister.used;
    std::copy(twister.state.begin(), twister.state.end(), INTEGER(later) + 2);
    Rf_setAttrib(x, Rf_install(name), later);
    UNPROTECT(1);
    return R_NilValue;
  });
}

}  // namespace

// `seed` is a .Random.seed of the Mersenne Twister. The result starts with its words, and holds at
// least `count` that R has not used.
// [[Rcpp::export(rng = false)]]
SEXP cpp_twister_words(SEXP seed, double count, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const i64 last = INTEGER(seed)[1] + checked_length(count) - 1;
    const auto* state = reinterpret_cast<const u32*>(INTEGER(seed) + 2);
    return make_array(call, twister_words(call.engine(), state, last / ops::twister_words), INTSXP);
  });
}

// Draws from the words at `first`, `first + step` and so on, counted from zero. A normal draw takes
// the next word too.
// [[Rcpp::export(rng = false)]]
SEXP cpp_twister_draws(SEXP words, double first, double step, double count, bool normal,
                       SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const NodePtr source = node_of(call, words, "words");
    const NodePtr index = Node::position(static_cast<i64>(count));
    const auto from = [&](double start) {
      return Node::gather(source,
                          compute(Op::stride, index, alongside(index, static_cast<i64>(step)),
                                  alongside(index, static_cast<i64>(start))));
    };
    NodePtr draws = normal ? compute(Op::twister_normal, from(first), from(first + 1))
                           : compute(Op::twister_uniform, from(first));
    return make_array(call, std::move(draws), REALSXP);
  });
}

// The .Random.seed that R has after `used` draws from the words that `seed` led to.
// [[Rcpp::export(rng = false)]]
SEXP cpp_twister_seed(SEXP seed, SEXP words, double used, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    const i64 end = INTEGER(seed)[1] + static_cast<i64>(used);
    const i64 begin = (end - 1) / ops::twister_words * ops::twister_words;
    const Shield later(safely([seed] { return Rf_duplicate(seed); }));
    INTEGER(later)[1] = static_cast<int>(end - begin);
    read_stored(call.engine(), *node_of(call, words, "words"), {begin, begin + ops::twister_words},
                INTEGER(later) + 2);
    return later;
  });
}

// R's subscripts from 0 to below each of the `bounds`, `times` over. The attribute "seed" is R's
// seed afterwards, and "last" that before the last round.
// [[Rcpp::export(rng = false)]]
SEXP cpp_twister_subscripts(SEXP seed, const std::vector<double>& bounds, double times) {
  const std::vector<u32> limits(bounds.begin(), bounds.end());
  std::vector<u32> draws(limits.size());
  const auto count = static_cast<i64>(limits.size());
  const auto rounds = static_cast<i64>(times);
  const Shield tape(allocate_vector(REALSXP, rounds * count));
  HostTwister twister = twister_of(seed);
  for (i64 round = 0; round < rounds; ++round) {
    if (round == rounds - 1) attach_seed(tape, "last", seed, twister);
    twister.draw_below(limits.data(), count, draws.data());
    std::copy(draws.begin(), draws.end(), REAL(tape) + round * count);
  }
  attach_seed(tape, "seed", seed, twister);
  return tape;
}

// sample.int(members, count) as a gpu_array, with the attribute "seed" likewise.
// [[Rcpp::export(rng = false)]]
SEXP cpp_twister_sample(SEXP seed, int members, int count, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    HostTwister twister = twister_of(seed);
    const std::vector<i32> picked = twister.sample(members, count);
    const Shield result(
        make_array(call, upload(call.engine(), Type::i32, count, picked.data()), INTSXP));
    attach_seed(result, "seed", seed, twister);
    return result;
  });
}

// The `members` in the order in which sample() tries them, and the running `totals` of their
// shares. R's own sort decides the order of equal weights.
// [[Rcpp::export(rng = false)]]
SEXP cpp_falling_shares(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  std::vector<int> members(weights.size());
  std::iota(members.begin(), members.end(), 1);
  revsort(weights.data(), members.data(), static_cast<int>(weights.size()));
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  return Rcpp::List::create(Rcpp::Named("members") = members, Rcpp::Named("totals") = weights);
}
