#include "core/algorithms/distributions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <unordered_map>

#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

template <class... Operands>
NodePtr folded(Op op, const Operands&... operands) {
  return fold(compute(op, operands...));
}

NodePtr against(Op op, const NodePtr& x, f64 number) { return folded(op, x, alongside(x, number)); }
NodePtr half(const NodePtr& x) { return against(Op::multiply, x, 0.5); }
NodePtr reciprocal(const NodePtr& x) { return folded(Op::divide, alongside(x, 1.0), x); }

// NaN, which every sampler refuses, where `condition` is FALSE.
NodePtr only_if(const NodePtr& condition, const NodePtr& x) {
  return folded(Op::select, condition, x, alongside(x, ops::not_a_number<f64>()));
}
NodePtr finite(const NodePtr& x) { return only_if(folded(Op::is_finite, x), x); }
NodePtr from_zero(const NodePtr& x) { return only_if(against(Op::greater_equal, x, 0), x); }
NodePtr positive(const NodePtr& x) { return only_if(against(Op::greater, x, 0), x); }

// R draws with this in place of an infinite size.
NodePtr negative_binomial_size(const NodePtr& size) {
  constexpr f64 most = std::numeric_limits<f64>::max() / 2;
  const NodePtr too_large = folded(Op::is_infinite, positive(size));
  return folded(Op::select, too_large, alongside(size, most), positive(size));
}

// NaN unless it is one number throughout.
f64 constant_of(const NodePtr& x) {
  return x->kind() == Node::Kind::constant ? read_as<f64>(x->constant()) : ops::not_a_number<f64>();
}

// Counts from a distribution with no more variance than this mean stay below the result.
f64 poisson_bound(f64 mean) { return mean + 10 * std::sqrt(mean); }

class Drawing {
 public:
  Drawing(Engine& engine, Entropy& entropy, const DrawRequest& request)
      : engine_(engine),
        entropy_(entropy),
        request_(request),
        type_(request.precision.value_or(Type::f64)) {}

  NodePtr uniform() {
    NodePtr draws = entropy_.uniforms(type_, request_.length);
    if (constant_of(at(0)) == 0 && constant_of(at(1)) == 1) return draws;
    return Node::apply(Op::stretch, type_, {draws, rounded(at(0)), rounded(at(1))},
                       request_.origin);
  }

  NodePtr normal() {
    NodePtr draws = entropy_.normals(type_, request_.length);
    const f64 mean = constant_of(at(0));
    const f64 sd = constant_of(at(1));
    if (mean == 0 && sd == 1) return draws;
    draws = compute(Op::locate, draws, rounded(at(0)), rounded(at(1)));
    // The host must wait for a kernel that can warn.
    const bool is_valid = !std::isnan(mean) && sd >= 0 && sd <= std::numeric_limits<f32>::max();
    return is_valid ? draws : reals(draws);
  }

  NodePtr log_normal() { return compute(Op::r_exp, normal()); }
  NodePtr cauchy() { return reals(compute(Op::locate, sample(Op::draw_cauchy), at(0), at(1))); }
  NodePtr logistic() {
    const NodePtr scale = folded(Op::absolute, at(1));
    return reals(compute(Op::locate, sample(Op::draw_logistic), at(0), scale));
  }
  NodePtr exponential() { return reals(sample(Op::draw_exponential, reciprocal(at(0)))); }
  NodePtr weibull() { return reals(sample(Op::draw_weibull, at(0), at(1))); }

  NodePtr gamma_by_scale() { return reals(sample(Op::draw_gamma, at(0), at(1))); }
  NodePtr gamma_by_rate() { return reals(sample(Op::draw_gamma, at(0), reciprocal(at(1)))); }
  NodePtr chi_squared() { return reals(twice_gamma(half(finite(at(0))))); }
  NodePtr noncentral_chi_squared() { return reals(twice_gamma(mixed_shape(half(at(0)), at(1)))); }
  NodePtr beta() { return reals(sample(Op::draw_beta, at(0), at(1))); }
  NodePtr noncentral_beta() {
    return reals(sample(Op::draw_beta, mixed_shape(finite(at(0)), at(2)), finite(at(1))));
  }
  NodePtr student() { return reals(studentized(sample(Op::draw_normal), at(0))); }
  NodePtr noncentral_student() {
    return reals(studentized(compute(Op::add, sample(Op::draw_normal), at(1)), finite(at(0))));
  }

  NodePtr poisson() { return counts(sample(Op::draw_poisson, at(0)), poisson_bound(most(0, 0))); }
  NodePtr binomial() {
    const f64 size = most(0, 0);
    const f64 bound = std::min(size, poisson_bound(size * std::min(1.0, most(1, 1))));
    return counts(sample(Op::draw_binomial, at(0), at(1)), bound);
  }
  NodePtr geometric() {
    return counts(sample(Op::draw_geometric, at(0)), longest_exponential * most_odds(0));
  }
  NodePtr negative_binomial_by_prob() {
    const NodePtr odds =
        folded(Op::divide, folded(Op::subtract, alongside(at(1), 1.0), at(1)), at(1));
    const f64 gamma_bound = poisson_bound(most(0, 0, negative_binomial_size)) + longest_exponential;
    return counts(gamma_mixture(negative_binomial_size(at(0)), odds),
                  poisson_bound(gamma_bound * most_odds(1)));
  }
  NodePtr negative_binomial_by_mean() {
    const NodePtr size = negative_binomial_size(at(0));
    return reals(gamma_mixture(size, folded(Op::divide, from_zero(at(1)), size)));
  }

 private:
  static constexpr f64 longest_exponential = 37;  // -log(2^-53)

  NodePtr at(std::size_t k) const {
    return recycle(request_.parameters.at(k).values, request_.length);
  }
  NodePtr rounded(const NodePtr& x) const { return to_precision(x, type_); }

  // Each stage of a compound distribution has a key of its own.
  template <class... Parameters>
  NodePtr sample(Op op, const Parameters&... parameters) {
    const auto key = static_cast<i64>(static_cast<u64>(entropy_.key()) + stages_++);
    return keyed(op, Type::f64, key, request_.length, parameters...);
  }

  NodePtr twice_gamma(const NodePtr& shape) {
    return sample(Op::draw_gamma, shape, alongside(shape, 2.0));
  }
  // A noncentral distribution is a Poisson mixture of central ones.
  NodePtr mixed_shape(const NodePtr& shape, const NodePtr& ncp) {
    return compute(Op::add, from_zero(shape), sample(Op::draw_poisson, half(ncp)));
  }
  NodePtr studentized(const NodePtr& normals, const NodePtr& df) {
    return compute(Op::multiply, normals, sample(Op::draw_t_factor, df));
  }
  NodePtr gamma_mixture(const NodePtr& size, const NodePtr& scale) {
    return sample(Op::draw_poisson, sample(Op::draw_gamma, size, scale));
  }

  NodePtr reals(const NodePtr& draws) const {
    return Node::apply(Op::checked_draw, type_, {rounded(draws)}, request_.origin);
  }

  // R turns to doubles when a count overflows. A lazy array must know its type beforehand.
  NodePtr counts(const NodePtr& draws, f64 bound) const {
    const bool as_doubles =
        request_.precision == Type::f64 || bound > std::numeric_limits<i32>::max();
    return Node::apply(as_doubles ? Op::checked_draw : Op::checked_count, Type::f64, {draws},
                       request_.origin);
  }

  // The greatest positive, finite value of transform(parameter k), if that can be known.
  f64 most(std::size_t k, f64 otherwise, NodePtr (*transform)(const NodePtr&) = finite) const {
    const Parameter& parameter = request_.parameters.at(k);
    if (!parameter.may_be_read) return otherwise;
    const NodePtr values = positive(finite(transform(parameter.values)));
    if (values->kind() == Node::Kind::constant) return std::fmax(constant_of(values), 0);
    const auto extremes = reduce<ops::Extremes>(engine_, plan_part(engine_, values));
    return extremes.found_any() ? extremes.highest() : 0;
  }
  // The greatest odds of failure, where parameter k is the probability of success.
  f64 most_odds(std::size_t k) const { return std::max(most(k, 0, reciprocal) - 1, 0.0); }

  Engine& engine_;
  Entropy& entropy_;
  const DrawRequest& request_;
  Type type_;
  u64 stages_ = 0;
};

struct Distribution {
  NodePtr (Drawing::*draw)();
  bool gives_integers = false;
};

const Distribution& distribution_named(std::string_view name) {
  static const std::unordered_map<std::string_view, Distribution> distributions = {
      {"unif", {&Drawing::uniform}},
      {"norm", {&Drawing::normal}},
      {"lnorm", {&Drawing::log_normal}},
      {"cauchy", {&Drawing::cauchy}},
      {"logis", {&Drawing::logistic}},
      {"exp", {&Drawing::exponential}},
      {"weibull", {&Drawing::weibull}},
      {"gamma scale", {&Drawing::gamma_by_scale}},
      {"gamma rate", {&Drawing::gamma_by_rate}},
      {"chisq", {&Drawing::chi_squared}},
      {"chisq ncp", {&Drawing::noncentral_chi_squared}},
      {"beta", {&Drawing::beta}},
      {"beta ncp", {&Drawing::noncentral_beta}},
      {"t", {&Drawing::student}},
      {"t ncp", {&Drawing::noncentral_student}},
      {"pois", {&Drawing::poisson, true}},
      {"binom", {&Drawing::binomial, true}},
      {"geom", {&Drawing::geometric, true}},
      {"nbinom prob", {&Drawing::negative_binomial_by_prob, true}},
      {"nbinom mu", {&Drawing::negative_binomial_by_mean}}};
  const auto found = distributions.find(name);
  if (found != distributions.end()) return found->second;
  throw Error(Fault::internal_error, "There is no distribution " + std::string(name) + ".");
}

}  // namespace

NodePtr draw(Engine& engine, Entropy& entropy, const DrawRequest& request) {
  Drawing drawing(engine, entropy, request);
  return (drawing.*distribution_named(request.distribution).draw)();
}

NodePtr missing_draws(const DrawRequest& request) {
  const bool as_integers =
      distribution_named(request.distribution).gives_integers && request.precision != Type::f64;
  return missing_values(as_integers ? Type::i32 : request.precision.value_or(Type::f64),
                        request.length);
}

}  // namespace gpuvec
