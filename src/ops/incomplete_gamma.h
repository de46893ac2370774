// The gamma and Poisson distributions.
#pragma once

#include "ops/beta.h"

namespace gpuvec::ops {
namespace compact {

// No series or fraction here needs so many. It only bounds a kernel's time.
constexpr int max_terms = 20000;
constexpr f64 converged = 0x1p-53;

// stirling_error(), for any positive number.
GPUVEC_LONG_FN f64 stirling_remainder(f64 x) {
  if (x >= stirling_from) return stirling_error(x);
  return log_gamma(x + 1) - (x + 0.5) * log(x) + x - log_root_two_pi;
}

// count * log(count / mean) - excess, where the excess is count - mean: Loader (2000).
GPUVEC_LONG_FN f64 deviance(f64 count, f64 mean, f64 excess) {
  const f64 v = excess / 2 / (mean / 2 + count / 2);
  if (fabs(v) < atanh_tail_limit) return excess * v + 2 * (count * v * v * v) * atanh_tail(v * v);
  const f64 ratio = count / mean;
  return count * (ratio > 1e-300 && ratio < 1e300 ? log(ratio) : log(count) - log(mean)) - excess;
}

// log(mean^count * exp(-mean) / gamma(count + 1)), for finite numbers and a positive mean.
GPUVEC_LONG_FN f64 log_poisson_term(f64 count, f64 mean) {
  if (count < stirling_from) return count * log(mean) - mean - log_gamma(count + 1);
  return -deviance(count, mean, count - mean) - stirling_error(count) - log_root_two_pi -
         0.5 * log(count);
}

// The denominator of a1 / (b1 + a2 / (b2 + ...)), by Lentz's method. term(n) gives a and b of
// number n + 1.
struct FractionTerm {
  f64 numerator, denominator;
};

template <class Term>
GPUVEC_FN f64 continued_fraction(f64 first, Term term) {
  f64 value = first;
  f64 upward = first;
  f64 downward = 0;
  for (int n = 1; n < max_terms; ++n) {
    const FractionTerm next = term(static_cast<f64>(n));
    upward = next.denominator + next.numerator / upward;
    downward = 1 / (next.denominator + next.numerator * downward);
    const f64 change = upward * downward;
    value *= change;
    if (!(fabs(change - 1) > 2 * converged)) break;
  }
  return value;
}

// The normal tail beyond `root`, plus `correction` times the density there. A positive root
// stands for the upper tail.
GPUVEC_LONG_FN f64 corrected_normal_tail(f64 root, f64 correction, i32 form) {
  const f64 z = fabs(root);
  const f64 log_tail = log_standard_pnorm(-z);
  const f64 hazard =
      z < 37 ? exp(-0.5 * z * z - log_root_two_pi - log_tail) : z * exp(-log_mills_series(z));
  if (root > 0) return from_log_upper(log_tail + log1p(hazard * correction), form);
  return from_log_lower(log_tail + log1p(-hazard * correction), form);
}

// Temme's uniform expansion (1979), as in DLMF 8.12, for x within a tenth of a shape above 2000.
GPUVEC_FN f64 gamma_by_expansion(f64 x, f64 shape, i32 form) {
  const f64 root = copysign(sqrt(2 * deviance(shape, x, shape - x)), x - shape);
  const f64 eta = root / sqrt(shape);
  const f64 sum =
      polynomial(1 / shape,
                 polynomial(eta, -1.0 / 3, 1.0 / 12, -2.0 / 135, 1.0 / 864, 1.0 / 2835,
                            -139.0 / 777600, 1.0 / 25515, -571.0 / 261273600, -281.0 / 151559100),
                 polynomial(eta, -1.0 / 540, -1.0 / 288, 1.0 / 378, -77.0 / 77760, 1.0 / 4860),
                 polynomial(eta, 25.0 / 6048, -139.0 / 51840, 1.0 / 1296));
  return corrected_normal_tail(root, sum / sqrt(shape), form);
}

// The logarithm of the lower tail, for x below shape + 1.
GPUVEC_FN f64 log_gamma_by_series(f64 x, f64 shape) {
  // DLMF 8.7.1. Its alternating form keeps the small upper tail of a small shape.
  const bool alternates = shape < 1;
  f64 power = 1;
  f64 sum = 0;
  for (int n = 1; n < max_terms; ++n) {
    power *= alternates ? -x / n : x / (shape + n);
    const f64 term = alternates ? power / (shape + n) : power;
    sum += term;
    if (fabs(term) <= converged * fabs(sum)) break;
  }
  if (alternates) return shape * log(x) - log_rising(1, shape) + log1p(shape * sum);
  return log_poisson_term(shape, x) + log1p(sum);
}

// The gamma distribution function for a positive shape, at scale 1.
GPUVEC_LONG_FN f64 incomplete_gamma(f64 x, f64 shape, i32 form) {
  if (x <= 0 || is_infinite(x) || is_infinite(shape)) return settled(x == unbounded(), form);
  if (shape > 2000 && fabs(x - shape) < 0.1 * shape) return gamma_by_expansion(x, shape, form);
  if (x < shape + 1) return from_log_lower(log_gamma_by_series(x, shape), form);
  // Legendre's fraction, DLMF 8.9.2, in its even form and divided through by x.
  const f64 excess = x - shape + 1;
  const f64 fraction = continued_fraction(excess / x, [&](f64 n) {
    return FractionTerm{n / x * ((shape - n) / x), (excess + 2 * n) / x};
  });
  return from_log_upper(log_poisson_term(shape, x) + (log(shape) - log(x * fraction)), form);
}

GPUVEC_LONG_FN f64 gamma_density(f64 x, f64 shape, f64 scale, i32 form) {
  if (shape < 0 || scale <= 0) return invalid();
  if (shape == 0 || x < 0) return spike(x == 0, form);
  if (x == 0) return shape == 1 ? from_plain(1 / scale, form) : spike(shape < 1, form);
  const f64 z = x / scale;
  if (z == 0) return shape == 1 ? from_plain(1 / scale, form) : zero_in(form);
  if (!is_finite(z) || is_infinite(shape)) return zero_in(form);
  if (shape < 1) return from_log(log_poisson_term(shape, z) + (log(shape) - log(x)), form);
  return from_log(log_poisson_term(shape - 1, z) - log(scale), form);
}

GPUVEC_FN f64 gamma_probability(f64 x, f64 shape, f64 scale, i32 form) {
  const f64 z = x / scale;
  if (shape < 0 || scale <= 0 || is_na(z)) return invalid();
  return shape == 0 ? settled(z > 0, form) : incomplete_gamma(z, shape, form);
}

GPUVEC_FN bool is_count(f64 x) { return x >= 0 && is_finite(x) && !is_fractional(x); }

// R's allowance for a count that rounding has left just short.
GPUVEC_FN f64 count_reached(f64 x) { return floor(x + 1e-7); }

GPUVEC_LONG_FN f64 poisson_density(f64 x, f64 mean, f64 /*unused*/, i32 form) {
  if (mean < 0) return invalid();
  if (!is_count(x) || is_infinite(mean)) return zero_in(form);
  if (mean == 0) return rint(x) == 0 ? one_in(form) : zero_in(form);
  return from_log(log_poisson_term(rint(x), mean), form);
}

GPUVEC_FN f64 poisson_probability(f64 x, f64 mean, f64 /*unused*/, i32 form) {
  if (mean < 0) return invalid();
  if (x < 0 || mean == 0 || is_infinite(x)) return settled(x >= 0, form);
  return incomplete_gamma(mean, count_reached(x) + 1, other_tail(form));
}

}  // namespace compact

GPUVEC_DISTRIBUTION(r_dgamma, compact::gamma_density)
GPUVEC_DISTRIBUTION(r_pgamma, compact::gamma_probability)
GPUVEC_DISTRIBUTION(r_dpois, compact::poisson_density)
GPUVEC_DISTRIBUTION(r_ppois, compact::poisson_probability)

}  // namespace gpuvec::ops
