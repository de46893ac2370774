// The beta, t, binomial and negative binomial distributions.
#pragma once

#include "ops/incomplete_gamma.h"

namespace gpuvec::ops {
namespace compact {

// A point of the unit interval. Its caller knows `y`, which is 1 - x, better than a subtraction.
struct Split {
  f64 x, y;

  GPUVEC_FN Split mirrored() const { return {y, x}; }
  GPUVEC_FN f64 log_x() const { return x < 0.5 ? log(x) : log1p(-y); }
  GPUVEC_FN f64 log_y() const { return mirrored().log_x(); }
  // a - (a + b) * x.
  GPUVEC_FN f64 shortfall(f64 a, f64 b) const {
    return x < 0.5 ? fma(-(a + b), x, a) : fma(a + b, y, -b);
  }
};

GPUVEC_FN Split split_at(f64 x) { return {x, 1 - x}; }
GPUVEC_FN Split split_as(f64 a, f64 b) { return {a / (a + b), b / (a + b)}; }

GPUVEC_FN f64 binomial_deviance(Split at, f64 a, f64 b) {
  const f64 shortfall = at.shortfall(a, b);
  return deviance(a, (a + b) * at.x, shortfall) + deviance(b, (a + b) * at.y, -shortfall);
}

// log(x^a * y^b / beta(a, b)), for positive and finite a and b.
GPUVEC_LONG_FN f64 log_beta_term(Split at, f64 a, f64 b) {
  if (fmin(a, b) < 2 || at.x == 0 || at.y == 0) {
    return a * at.log_x() + b * at.log_y() - log_beta(a, b);
  }
  return 0.5 * log(a / (a + b) * b) - log_root_two_pi - binomial_deviance(at, a, b) +
         (stirling_remainder(a + b) - stirling_remainder(a) - stirling_remainder(b));
}

// The logarithm of the lower tail, for x below (a + 1) / (a + b + 2).
GPUVEC_LONG_FN f64 log_lower_beta(Split at, f64 a, f64 b) {
  if (a < 1) {
    // The power series, DLMF 8.17.7, in a form that keeps the small upper tail of a small `a`.
    f64 power = 1;
    f64 sum = 0;
    for (int n = 1; n < max_terms; ++n) {
      power *= (n - b) / n * at.x;
      sum += power / (a + n);
      if (fabs(power) <= converged * fabs(sum)) break;
    }
    return a * at.log_x() + (log_rising(b, a) - log_rising(1, a)) + log1p(a * sum);
  }
  // DiDonato and Morris, "Algorithm 708" (1992), equation 40.
  const f64 lead = at.shortfall(a, b) + 1;
  const f64 fraction = continued_fraction(a / (a + 1) * lead, [&](f64 n) {
    const f64 inverse = 1 / (a + 2 * n - 1);
    const f64 pull = n * ((b - n) * at.x);
    return FractionTerm{(a + n - 1) * inverse * ((a + b + n - 1) * at.x * inverse) * pull,
                        n + pull * inverse + (a + n) / (a + 2 * n + 1) * (lead + n * (1 + at.y))};
  });
  return log_beta_term(at, a, b) - log(fraction);
}

// Within this many standard deviations of the mean, the fraction's length grows with a and b.
constexpr f64 slow_scores = 3;

// The lower tail for such an x below the mean: the fraction at the edge of that zone, and from
// there Gauss and Legendre's rule of 14 points. It runs over the shortfall, which keeps its digits.
GPUVEC_LONG_FN f64 lower_beta_by_quadrature(f64 shortfall, f64 spread, f64 a, f64 b) {
  constexpr f64 rule[7][2] = {
      {0.9862838086968123, 0.03511946033175186}, {0.9284348836635735, 0.08015808715976021},
      {0.827201315069765, 0.12151857068790319},  {0.6872929048116855, 0.15720316715819355},
      {0.5152486363581541, 0.18553839747793782}, {0.31911236892788974, 0.2051984637212956},
      {0.10805494870734367, 0.2152638534631578}};
  const Split edge = split_as(a - slow_scores * spread, b + slow_scores * spread);
  const f64 half = (edge.shortfall(a, b) - shortfall) / 2;
  f64 sum = 0;
  GPUVEC_ROLLED
  for (int k = 0; k < 14; ++k) {
    const f64 s = shortfall + half * (k < 7 ? 1 + rule[k][0] : 1 - rule[k - 7][0]);
    const f64 height = exp(-deviance(a, a - s, s) - deviance(b, b + s, -s));
    sum += rule[k % 7][1] * height * ((a + b) / (b + s) / (a - s));
  }
  const f64 peak = stirling_error(a + b) - stirling_error(a) - stirling_error(b) - log_root_two_pi;
  return exp(log_lower_beta(edge, a, b)) + half * sum * spread * exp(peak);
}

// For positive and finite a and b.
GPUVEC_LONG_FN f64 incomplete_beta(Split at, f64 a, f64 b, i32 form) {
  if (at.x <= 0 || at.y <= 0) return settled(at.y <= 0, form);
  const f64 shortfall = at.shortfall(a, b);
  const f64 spread = sqrt(a / (a + b) * b);
  // Here the saddle point of Lugannani and Rice (1980) is exact to the last digits.
  if (fmin(a, b) > 1e9 && fabs(shortfall) < 4 * spread) {
    const f64 score = -shortfall / spread;
    const f64 root = copysign(sqrt(2 * binomial_deviance(at, a, b)), score);
    const f64 limit = (a - b) / (a + b) / (3 * spread);
    return corrected_normal_tail(root, fabs(score) < 1e-3 ? limit : 1 / score - 1 / root, form);
  }
  if (fmin(a, b) > 500 && fabs(shortfall) < slow_scores * spread) {
    const bool is_lower = shortfall > 0;
    const f64 tail =
        lower_beta_by_quadrature(fabs(shortfall), spread, is_lower ? a : b, is_lower ? b : a);
    return from_log_lower(log(tail), is_lower ? form : other_tail(form));
  }
  if (shortfall > at.x - at.y) return from_log_lower(log_lower_beta(at, a, b), form);
  return from_log_upper(log_lower_beta(at.mirrored(), b, a), form);
}

// With a shape of 0 or infinity, all lies at one point, or at both ends if both are 0.
GPUVEC_FN bool is_degenerate(f64 a, f64 b) { return fmin(a, b) == 0 || is_infinite(a + b); }
GPUVEC_FN f64 degenerate_point(f64 a, f64 b) { return a == b ? 0.5 : a > b ? 1 : 0; }

GPUVEC_LONG_FN f64 beta_density(f64 x, f64 a, f64 b, i32 form) {
  if (a < 0 || b < 0) return invalid();
  if (x < 0 || x > 1) return zero_in(form);
  const bool at_end = x == 0 || x == 1;
  if (is_degenerate(a, b)) return spike(a + b == 0 ? at_end : x == degenerate_point(a, b), form);
  if (at_end) {
    const f64 near = x == 0 ? a : b;
    return near == 1 ? from_plain(x == 0 ? b : a, form) : spike(near < 1, form);
  }
  const Split at = split_at(x);
  if (fmin(a, b) <= 2) {
    return from_log((a - 1) * at.log_x() + (b - 1) * at.log_y() - log_beta(a, b), form);
  }
  return from_log(log_beta_term(at, a, b) - log(at.x * at.y), form);
}

GPUVEC_FN f64 beta_probability(f64 x, f64 a, f64 b, i32 form) {
  if (a < 0 || b < 0) return invalid();
  if (x < 0 || x >= 1) return settled(x >= 1, form);
  // Halving shapes whose sum overflows leaves the same spike.
  const f64 scale = is_infinite(a + b) ? 0.5 : 1;
  if (!is_degenerate(scale * a, scale * b))
    return incomplete_beta(split_at(x), scale * a, scale * b, form);
  return a + b == 0 ? from_plain(0.5, form) : settled(x >= degenerate_point(a, b), form);
}

// log(1 + t^2 / df), where the square may overflow.
GPUVEC_FN f64 log_t_kernel(f64 t, f64 df) {
  const f64 ratio = t / df * t;
  return ratio < 1e100 ? log1p(ratio) : 2 * log(fabs(t)) - log(df);
}

GPUVEC_LONG_FN f64 t_density(f64 t, f64 df, f64 /*unused*/, i32 form) {
  if (df <= 0) return invalid();
  if (is_infinite(df)) return normal_density(t, 0, 1, form);
  return from_log(-log_beta(df / 2, 0.5) - 0.5 * log(df) - (df + 1) / 2 * log_t_kernel(t, df),
                  form);
}

GPUVEC_LONG_FN f64 t_probability(f64 t, f64 df, f64 /*unused*/, i32 form) {
  if (df <= 0) return invalid();
  if (is_infinite(df) || is_infinite(t) || t == 0) return normal_probability(t, 0, 1, form);
  const f64 ratio = t / df * t;
  const f64 log_both_tails =
      ratio < 1e100 ? incomplete_beta(split_as(1, ratio), df / 2, 0.5, as_log)
                    : -df / 2 * log_t_kernel(t, df) - log(df / 2) - log_beta(df / 2, 0.5);
  return from_log_lower(log_both_tails - log(2.0), t < 0 ? form : other_tail(form));
}

GPUVEC_LONG_FN f64 normal_score(f64 p, i32 form) { return normal_quantile(p, 0, 1, form); }

// By Newton's method on the logarithms of |t| and of the smaller of two probabilities: the tails',
// or the centre's. Either is concave there, so the steps converge from any start.
GPUVEC_LONG_FN f64 t_quantile(f64 p, f64 df, f64 /*unused*/, i32 form) {
  if (!is_interior(p, form)) return end_quantile(p, form, -unbounded());
  if (df <= 0) return invalid();
  const f64 z = normal_score(p, form);
  if (df > 1e20 || z == 0) return z;
  const f64 excess = fabs(lower_share(p, form) - 0.5);
  const bool is_central = excess < 0.25;
  const f64 goal =
      is_central ? log(2 * excess) : log_lower_share(p, z < 0 ? form : other_tail(form));
  f64 t = fabs(z) * (1 + (z * z + 1) / (4 * fmax(df, 1.0)));
  for (int round = 0; round < 100 && is_finite(t); ++round) {
    const f64 ratio = t / df * t;
    const f64 reached = !is_central ? t_probability(-t, df, 0, as_log)
                        : ratio < 1e100
                            ? incomplete_beta(split_as(ratio, 1), 0.5, df / 2, as_log)
                            : log_complement(t_probability(-t, df, 0, as_log) + log(2.0));
    const f64 slope = exp(t_density(t, df, 0, as_log) + log(t) - reached) * (is_central ? 2 : -1);
    const f64 step = (goal - reached) / slope;
    t += t * expm1(fmax(fmin(step, 50.0), -50.0));
    if (fabs(step) < 1e-9) break;
  }
  return copysign(t, z);
}

GPUVEC_LONG_FN f64 binomial_density(f64 x, f64 size, f64 p, i32 form) {
  if (p < 0 || p > 1 || size < 0 || is_fractional(size)) return invalid();
  const f64 successes = rint(x);
  const f64 failures = rint(size) - successes;
  if (!is_count(x) || failures < 0) return zero_in(form);
  const Split at = split_at(p);
  if (successes == 0)
    return failures == 0 || p == 0 ? one_in(form) : from_log(failures * at.log_y(), form);
  if (failures == 0) return from_log(successes * at.log_x(), form);
  if (is_infinite(size)) return zero_in(form);
  return from_log(log_beta_term(at, successes, failures) + log(1 / successes + 1 / failures), form);
}

GPUVEC_FN f64 binomial_probability(f64 x, f64 size, f64 p, i32 form) {
  if (p < 0 || p > 1 || !is_count(size)) return invalid();
  const f64 reached = count_reached(x);
  if (x < 0 || reached >= rint(size)) return settled(x >= 0, form);
  return incomplete_beta(split_at(p), reached + 1, rint(size) - reached, other_tail(form));
}

GPUVEC_LONG_FN f64 failures_density(f64 x, f64 size, Split at, i32 form) {
  if (!is_count(x)) return zero_in(form);
  const f64 failures = rint(x);
  if (size == 0 || at.y == 0) return failures == 0 ? one_in(form) : zero_in(form);
  if (is_infinite(size)) return zero_in(form);
  if (failures == 0) return from_log(size * at.log_x(), form);
  return from_log(log_beta_term(at, size, failures) - log(failures), form);
}

GPUVEC_FN f64 failures_probability(f64 x, f64 size, Split at, i32 form) {
  if (x < 0 || size == 0 || is_infinite(x)) return settled(x >= 0, form);
  return incomplete_beta(at, size, count_reached(x) + 1, form);
}

GPUVEC_FN f64 nbinom_density(f64 x, f64 size, f64 p, i32 form) {
  return p <= 0 || p > 1 || size < 0 ? invalid() : failures_density(x, size, split_at(p), form);
}

GPUVEC_FN f64 nbinom_probability(f64 x, f64 size, f64 p, i32 form) {
  if (p <= 0 || p > 1 || size < 0 || is_infinite(size)) return invalid();
  return failures_probability(x, size, split_at(p), form);
}

GPUVEC_FN f64 nbinom_density_by_mean(f64 x, f64 size, f64 mean, i32 form) {
  if (mean < 0 || size < 0) return invalid();
  if (is_infinite(size)) return poisson_density(x, mean, 0, form);
  return failures_density(x, size, is_infinite(mean) ? split_at(0) : split_as(size, mean), form);
}

GPUVEC_FN f64 nbinom_probability_by_mean(f64 x, f64 size, f64 mean, i32 form) {
  if (mean < 0 || size < 0 || is_infinite(mean)) return invalid();
  if (is_infinite(size)) return poisson_probability(x, mean, 0, form);
  return failures_probability(x, size, split_as(size, mean), form);
}

}  // namespace compact

GPUVEC_DISTRIBUTION(r_dbeta, compact::beta_density)
GPUVEC_DISTRIBUTION(r_pbeta, compact::beta_probability)
GPUVEC_DISTRIBUTION(r_dt, compact::t_density)
GPUVEC_DISTRIBUTION(r_pt, compact::t_probability)
GPUVEC_DISTRIBUTION(r_qt, compact::t_quantile)
GPUVEC_DISTRIBUTION(r_dbinom, compact::binomial_density)
GPUVEC_DISTRIBUTION(r_pbinom, compact::binomial_probability)
GPUVEC_DISTRIBUTION(r_dnbinom, compact::nbinom_density)
GPUVEC_DISTRIBUTION(r_pnbinom, compact::nbinom_probability)
GPUVEC_DISTRIBUTION(r_dnbinom_mu, compact::nbinom_density_by_mean)
GPUVEC_DISTRIBUTION(r_pnbinom_mu, compact::nbinom_probability_by_mean)

}  // namespace gpuvec::ops
