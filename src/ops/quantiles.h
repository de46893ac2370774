// The quantile functions that have no closed form, and the F distribution.
//
// Each inverts the logarithm of the smaller tail, which keeps its digits in every form.
#pragma once

#include "ops/incomplete_beta.h"

namespace gpuvec::ops {
namespace compact {

// The smaller tail of an interior probability.
struct Goal {
  f64 logarithm;
  i32 form;  // that gives this tail as a logarithm

  GPUVEC_FN Goal(f64 p, i32 given) : logarithm(log_lower_share(p, given)), form(as_log) {
    if (logarithm < -0.6931) return;
    logarithm = log_lower_share(p, other_tail(given));
    form = as_log | upper_tail;
  }
};

// Newton's method on the logarithms of `x` and of its tail. The logarithm of a gamma variable, and
// of a beta's odds, has a log-concave density, so the steps converge from any start.
// rate_at(x, tail) is the size of the slope there.
template <class Tail, class Rate>
GPUVEC_FN f64 invert_tail(f64 x, Goal goal, Tail tail_at, Rate rate_at) {
  f64 reach = 30;
  f64 last = 0;
  for (int round = 0; round < 200 && x > 0 && is_finite(x); ++round) {
    const f64 reached = tail_at(x);
    if (reached == goal.logarithm) break;
    const f64 wanted =
        (goal.logarithm - reached) / rate_at(x, reached) * (is_upper(goal.form) ? -1 : 1);
    // Where rounding spoils the slope, this halves the interval instead.
    if (wanted * last < 0) reach = fabs(last) * 0.9;
    last = fmax(fmin(wanted, reach), -reach);
    x = last > -0.5 ? x + x * expm1(last) : x * exp(last);
    if (fabs(last) < 1e-14 || fabs(last) * fmax(1.0, rate_at(x, reached)) < 1e-9) break;
  }
  return x;
}

GPUVEC_LONG_FN f64 gamma_quantile(f64 p, f64 shape, f64 scale, i32 form) {
  if (!is_interior(p, form)) return end_quantile(p, form, 0);
  if (shape < 0 || scale < 0) return invalid();
  if (shape == 0 || is_infinite(shape)) return shape;
  // The first term of the lower tail's series gives a bound, which is exact near zero.
  const f64 least = exp((log_lower_share(p, form) + log_rising(1, shape)) / shape);
  if (least < 1e-17) return least * scale;
  const Goal goal(p, form);
  // Wilson and Hilferty (1931), held within Chernoff's bound.
  const f64 root = 1 - 1 / (9 * shape) + normal_score(p, form) / (3 * sqrt(shape));
  const f64 start = fmax(least, fmin(shape * root * root * root, 2 * (shape - goal.logarithm)));
  const auto tail_at = [&](f64 x) { return incomplete_gamma(x, shape, goal.form); };
  const auto rate_at = [&](f64 x, f64 tail) {
    // So far out, the difference below would cancel.
    if (tail < -1e9) return fabs(x - shape);
    return exp(log_poisson_term(shape, x) + log(shape) - tail);
  };
  return scale * invert_tail(start, goal, tail_at, rate_at);
}

// x / (1 - x) at the quantile, for an interior probability and positive, finite shapes.
GPUVEC_LONG_FN f64 beta_odds(f64 p, f64 a, f64 b, i32 form) {
  const auto near_zero = [p](f64 own, f64 other, i32 tail) {
    return exp((log_lower_share(p, tail) + log_rising(1, own) - log_rising(other, own)) / own);
  };
  const f64 low = near_zero(a, b, form);
  if (low * fmax(b, 1.0) < 1e-17) return low;
  const f64 high = near_zero(b, a, other_tail(form));
  if (high * fmax(a, 1.0) < 1e-17) return 1 / high;
  const Goal goal(p, form);
  const f64 shift = normal_score(p, form) * sqrt(1 / a + 1 / b);
  const auto tail_at = [&](f64 odds) {
    return incomplete_beta(split_as(odds, 1), a, b, goal.form);
  };
  const auto rate_at = [&](f64 odds, f64 tail) {
    const Split at = split_as(odds, 1);
    return tail < -1e9 ? fabs(at.shortfall(a, b)) : exp(log_beta_term(at, a, b) - tail);
  };
  return invert_tail(a / b * exp(fmax(fmin(shift, 5.0), -5.0)), goal, tail_at, rate_at);
}

GPUVEC_LONG_FN f64 beta_quantile(f64 p, f64 a, f64 b, i32 form) {
  if (a < 0 || b < 0) return invalid();
  if (!is_interior(p, form))
    return is_probability(p, form) ? fmin(end_quantile(p, form, 0), 1.0) : invalid();
  if (a + b == 0) return p == from_plain(0.5, form) ? 0.5 : p < from_plain(0.5, form) ? 0 : 1;
  if (is_degenerate(a, b)) return degenerate_point(a, b);
  const f64 odds = beta_odds(p, a, b, form);
  return odds < 1 ? odds / (1 + odds) : 1 - 1 / (1 + odds);
}

// The least count from 0 to `most` whose tail reaches `p`, from the distribution's first three
// moments. tail_at(count, form) is its distribution function.
template <class Tail>
GPUVEC_FN f64 count_quantile(f64 p, i32 form, f64 mean, f64 sd, f64 skew, f64 most, Tail tail_at) {
  // A probability that is a step of the distribution, but for rounding, counts as that step.
  const f64 eased = p * (1 + (is_log(form) == is_upper(form) ? -1 : 1) * 0x1p-49);
  const Goal goal(is_interior(eased, form) ? eased : p, form);
  const f64 slack = 5e-14 * fmax(1.0, -goal.logarithm);
  const auto reaches = [&](f64 count) {
    if (count < 0 || count >= most) return count >= 0;
    const f64 excess = tail_at(count, goal.form) - goal.logarithm;
    return is_upper(goal.form) ? excess <= slack : excess >= -slack;
  };
  // Cornish and Fisher (1937).
  const f64 z = normal_score(p, form);
  const f64 start =
      fmin(fmax(rint(mean + sd * (z + skew * (z * z - 1) / 6)), 0.0), fmin(most, 1e300));
  const bool is_above = reaches(start);
  f64 near = start;
  f64 far = start;
  for (f64 stride = fmax(1.0, start * 0x1p-52); is_finite(far);
       stride *= 2) {  // NOLINT(*-FloatLoopCounter,cert-flp30-c)
    near = far;
    far += is_above ? -stride : stride;
    if (reaches(far) != is_above) break;
  }
  f64 low = fmin(near, far);
  f64 high = fmax(near, far);
  for (;;) {
    const f64 middle = floor(low / 2 + high / 2);
    if (!(middle > low && middle < high)) return high + 0;
    (reaches(middle) ? high : low) = middle;
  }
}

GPUVEC_LONG_FN f64 poisson_quantile(f64 p, f64 mean, f64 /*unused*/, i32 form) {
  if (mean < 0 || is_infinite(mean) || !is_probability(p, form)) return invalid();
  if (mean == 0) return 0;
  if (!is_interior(p, form)) return end_quantile(p, form, 0);
  return count_quantile(p, form, mean, sqrt(mean), 1 / sqrt(mean), unbounded(),
                        [mean](f64 x, i32 tail) { return poisson_probability(x, mean, 0, tail); });
}

GPUVEC_LONG_FN f64 binomial_quantile(f64 p, f64 size, f64 chance, i32 form) {
  const bool is_valid = size >= 0 && is_finite(size) && size == rint(size) && chance >= 0 &&
                        chance <= 1 && is_probability(p, form);
  if (!is_valid) return invalid();
  if (!is_interior(p, form)) return fmin(end_quantile(p, form, 0), size);
  if (chance == 0 || chance == 1 || size == 0) return chance * size;
  const f64 sd = sqrt(size * chance * (1 - chance));
  return count_quantile(
      p, form, size * chance, sd, (1 - 2 * chance) / sd, size,
      [=](f64 x, i32 tail) { return binomial_probability(x, size, chance, tail); });
}

// The beta variable that stands for `x`.
GPUVEC_FN Split f_split(f64 x, f64 df1, f64 df2) {
  return x > 1 ? split_as(df1, df2 / x) : split_as(df1 * x, df2);
}

GPUVEC_LONG_FN f64 f_density(f64 x, f64 df1, f64 df2, i32 form) {
  if (df1 <= 0 || df2 <= 0) return invalid();
  if (x < 0 || is_infinite(x)) return zero_in(form);
  if (x == 0) return df1 == 2 ? one_in(form) : spike(df1 < 2, form);
  if (is_infinite(df1) && is_infinite(df2)) return spike(x == 1, form);
  if (is_infinite(df2)) return gamma_density(x, df1 / 2, 2 / df1, form);
  if (df1 > 1e14)
    return from_log(gamma_density(1 / x, df2 / 2, 2 / df2, as_log) - 2 * log(x), form);
  return from_log(log_beta_term(f_split(x, df1, df2), df1 / 2, df2 / 2) - log(x), form);
}

GPUVEC_LONG_FN f64 f_probability(f64 x, f64 df1, f64 df2, i32 form) {
  if (df1 <= 0 || df2 <= 0) return invalid();
  if (x <= 0 || is_infinite(x)) return settled(x > 0, form);
  if (is_infinite(df1) && is_infinite(df2))
    return x == 1 ? from_plain(0.5, form) : settled(x > 1, form);
  if (is_infinite(df2)) return incomplete_gamma(x * df1 / 2, df1 / 2, form);
  if (is_infinite(df1)) return incomplete_gamma(df2 / x / 2, df2 / 2, other_tail(form));
  return incomplete_beta(f_split(x, df1, df2), df1 / 2, df2 / 2, form);
}

GPUVEC_LONG_FN f64 f_quantile(f64 p, f64 df1, f64 df2, i32 form) {
  // Above this, R gives the limit for infinitely many.
  constexpr f64 many = 4e5;
  if (df1 <= 0 || df2 <= 0) return invalid();
  if (!is_interior(p, form)) return end_quantile(p, form, 0);
  if (df1 <= df2 && df2 > many)
    return is_infinite(df1) ? 1 : gamma_quantile(p, df1 / 2, 2, form) / df1;
  if (df1 > many) return df2 / gamma_quantile(p, df2 / 2, 2, other_tail(form));
  return beta_odds(p, df1 / 2, df2 / 2, form) * (df2 / df1);
}

}  // namespace compact

GPUVEC_DISTRIBUTION(r_qgamma, compact::gamma_quantile)
GPUVEC_DISTRIBUTION(r_qbeta, compact::beta_quantile)
GPUVEC_DISTRIBUTION(r_qpois, compact::poisson_quantile)
GPUVEC_DISTRIBUTION(r_qbinom, compact::binomial_quantile)
GPUVEC_DISTRIBUTION(r_df, compact::f_density)
GPUVEC_DISTRIBUTION(r_pf, compact::f_probability)
GPUVEC_DISTRIBUTION(r_qf, compact::f_quantile)

}  // namespace gpuvec::ops
