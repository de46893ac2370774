// The normal and log-normal distributions.
#pragma once

#include "ops/series.h"
#include "ops/tails.h"

namespace gpuvec::ops {

constexpr f64 log_root_two_pi = 0.918938533204672742;
constexpr f64 inverse_root_two_pi = 0.398942280401432678;

// These minimise the greatest relative error, by Lawson's iteration, to below 1e-16. The ratio of
// the first two is pnorm(-z) / exp(-z^2 / 2), for z from 0 to 39. The third gives
// exp(-x / 2), for |x| up to 0.697.
// clang-format off
GPUVEC_TABLE f64 normal_tail_numerator[] = {
    0.5, 0.7746180977416105, 0.593668863213055, 0.28905862574214697, 0.09757429747765535,
    0.023583529517186338, 0.0040808857180271284, 0.000489170244838159, 3.713771452199404e-05,
    1.3803230653966821e-06};
GPUVEC_TABLE f64 normal_tail_denominator[] = {
    1, 2.34712075628608, 2.5600691402069757, 1.7131580351644198, 0.7812601759420895,
    0.254625563746125, 0.06033439038626073, 0.010322353960311385, 0.0012296279238449622,
    9.309044527384345e-05, 3.4599568238591024e-06};
GPUVEC_TABLE f64 half_decay[] = {
    1, -0.5, 0.12500000000000033, -0.02083333333333274, 0.0026041666666569386,
    -0.00026041666667373837, 2.170138898173995e-05, -1.5500991736676969e-06, 9.688081425365293e-08,
    -5.382350327438991e-09, 2.698424215966658e-10, -1.220251376954997e-11};
// clang-format on

// The sign, the exponent and 20 more bits. Work on them spares a GPU's busier units for doubles.
GPUVEC_FN u32 high_word(f64 x) { return static_cast<u32>(bit_cast<u64>(x) >> 32); }
GPUVEC_FN f64 with_high_word(f64 x, u32 word) {
  return bit_cast<f64>(u64{word} << 32 | static_cast<u32>(bit_cast<u64>(x)));
}

// x * 2^power, where both x and the result are normal numbers.
GPUVEC_FN f64 shifted(f64 x, i32 power) {
  return with_high_word(x, high_word(x) + (static_cast<u32>(power) << 20));
}

// z^2 - nearby. A rounded square would cost three digits in the tail.
GPUVEC_FN f64 square_less(f64 z, f64 nearby) {
#ifdef __CUDA_ARCH__
  return fma(z, z, -nearby);
#else
  const f64 head = with_high_word(0, high_word(z));
  return (head * head - nearby) + (z - head) * (z + head);
#endif
}

// factor * exp(-z^2 / 2), where z^2 = halvings * log(4) + rest.
GPUVEC_FN f64 times_bell(f64 factor, f64 z) {
  constexpr f64 log_four_head = 0x1.62e42fefp0, log_four_tail = 1.4881234220024794e-10;
  constexpr f64 rounder = 0x1.8p52;
  const f64 rounded = multiply_add(z * z, 1 / log_four_head, rounder);
  const f64 halvings = rounded - rounder;
  const f64 rest = multiply_add(halvings, -log_four_tail, square_less(z, halvings * log_four_head));
  // Only the product may be subnormal.
  const auto whole_halvings = static_cast<i32>(bit_cast<u64>(rounded));
  return shifted(factor, -128) * shifted(horner(half_decay, rest), 128 - whole_halvings);
}

// pnorm(z). It has half the instructions of CUDA's erfc(), which matters in a fused kernel.
template <class T>
GPUVEC_FN T standard_pnorm(T z) {
  if constexpr (is_double<T>) {
    // From 39 on, the tail is zero.
    const u32 size = high_word(z) & 0x7FFFFFFFU;
    const f64 distance = with_high_word(z, size < high_word(39) ? size : high_word(39));
    const f64 ratio = plain_quotient(horner(normal_tail_numerator, distance),
                                     horner(normal_tail_denominator, distance));
    const f64 tail = times_bell(ratio, distance);
    const f64 lower = size == high_word(z) ? 1 - tail : tail;
    return is_na(z) ? z : lower;
  } else {
    return is_na(z) ? z : 0.5F * erfc(z * -0.70710678F);
  }
}

// log(z * pnorm(-z) / dnorm(z)) for z from 37 on: Abramowitz and Stegun, 26.2.12.
GPUVEC_FN f64 log_mills_series(f64 z) {
  const f64 t = 1 / (z * z);
  return log1p(-t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t * (1 - 11 * t))))));
}

GPUVEC_LONG_FN f64 log_standard_pnorm(f64 z) {
  if (z > 0) return compact::log1p(-standard_pnorm(-z));
  if (z > -37) return compact::log(standard_pnorm(z));
  return -0.5 * z * z - compact::log(-z) - log_root_two_pi + log_mills_series(z);
}

template <class... Rest>
GPUVEC_FN f64 polynomial(f64 x, f64 constant, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return constant;
  } else {
    return constant + x * polynomial(x, rest...);
  }
}

// The coefficients of the next two are those of Wichura, "Algorithm AS 241" (1988).

// qnorm(0.5 + q), for |q| up to 0.425.
GPUVEC_FN f64 central_qnorm(f64 q) {
  const f64 r = 0.180625 - q * q;
  return q *
         polynomial(r, 3.3871328727963666080, 133.14166789178437745, 1971.5909503065514427,
                    13731.693765509461125, 45921.953931549871457, 67265.770927008700853,
                    33430.575583588128105, 2509.0809287301226727) /
         polynomial(r, 1, 42.313330701600911252, 687.18700749205790830, 5394.1960214247511077,
                    21213.794301586595867, 39307.895800092710610, 28729.085735721942674,
                    5226.4952788528545610);
}

// -qnorm(exp(-depth)).
GPUVEC_FN f64 outer_qnorm(f64 depth) {
  const f64 r = sqrt(depth);
  if (r <= 5) {
    return polynomial(r - 1.6, 1.42343711074968357734, 4.63033784615654529590,
                      5.76949722146069140550, 3.64784832476320460504, 1.27045825245236838258,
                      0.241780725177450611770, 0.0227238449892691845833,
                      7.74545014278341407640e-4) /
           polynomial(r - 1.6, 1, 2.05319162663775882187, 1.67638483018380384940,
                      0.689767334985100004550, 0.148103976427480074590, 0.0151986665636164571966,
                      5.47593808499534494600e-4, 1.05075007164441684324e-9);
  }
  if (r <= 27) {
    return polynomial(r - 5, 6.65790464350110377720, 5.46378491116411436990, 1.78482653991729133580,
                      0.296560571828504891230, 0.0265321895265761230930, 0.00124266094738807843860,
                      2.71155556874348757815e-5, 2.01033439929228813265e-7) /
           polynomial(r - 5, 1, 0.599832206555887937690, 0.136929880922735805310,
                      0.0148753612908506148525, 7.86869131145613259100e-4,
                      1.84631831751005468180e-5, 1.42151175831644588870e-7,
                      2.04426310338993978564e-15);
  }
  // Beyond the range of that fit, each step on the asymptotic series gains three digits.
  f64 z = sqrt(2.0) * r;
  GPUVEC_ROLLED
  for (int step = 0; step < 5; ++step) {
    z = sqrt(2.0) * sqrt(depth - log(z) - log_root_two_pi + log_mills_series(z));
  }
  return z;
}

GPUVEC_HEAVY_FN f64 normal_density(f64 x, f64 mean, f64 sd, i32 form) {
  if (sd < 0) return invalid();
  if (is_infinite(sd)) return zero_in(form);
  if (sd == 0 && !is_na(x - mean)) return spike(x == mean, form);
  const f64 z = (x - mean) / sd;
  if (is_log(form)) return -(log_root_two_pi + 0.5 * z * z + log(sd));
  return inverse_root_two_pi * exp(-0.5 * z * z) / sd;
}

GPUVEC_HEAVY_FN f64 normal_probability(f64 x, f64 mean, f64 sd, i32 form) {
  if (sd < 0 || is_na(x - mean)) return invalid();
  const f64 z = (x - mean) / sd;
  if (!is_finite(z)) return settled(x >= mean, form);
  const f64 lower = is_upper(form) ? -z : z;
  return is_log(form) ? log_standard_pnorm(lower) : standard_pnorm(lower);
}

GPUVEC_HEAVY_FN f64 normal_quantile(f64 p, f64 mean, f64 sd, i32 form) {
  if (!is_interior(p, form)) return end_quantile(p, form, -unbounded());
  if (sd <= 0) return sd == 0 ? mean : invalid();
  const f64 q = lower_share(p, form) - 0.5;
  if (fabs(q) <= 0.425) return mean + sd * central_qnorm(q);
  return mean + sd * copysign(outer_qnorm(-log_lower_share(p, q < 0 ? form : other_tail(form))), q);
}

GPUVEC_HEAVY_FN f64 lognormal_density(f64 x, f64 mean, f64 sd, i32 form) {
  if (sd < 0 || (is_infinite(x) && log(x) == mean)) return invalid();
  if (sd == 0) return spike(log(x) == mean, form);
  if (x <= 0) return zero_in(form);
  const f64 z = (log(x) - mean) / sd;
  if (is_log(form)) return -(log_root_two_pi + 0.5 * z * z + log(x * sd));
  return inverse_root_two_pi * exp(-0.5 * z * z) / (x * sd);
}

GPUVEC_FN f64 lognormal_probability(f64 x, f64 mean, f64 sd, i32 form) {
  if (sd < 0) return invalid();
  return x > 0 ? normal_probability(log(x), mean, sd, form) : settled(false, form);
}

GPUVEC_FN f64 lognormal_quantile(f64 p, f64 mean, f64 sd, i32 form) {
  return exp(normal_quantile(p, mean, sd, form));
}

GPUVEC_DISTRIBUTION(r_dnorm, normal_density)
GPUVEC_DISTRIBUTION(r_pnorm, normal_probability)
GPUVEC_DISTRIBUTION(r_qnorm, normal_quantile)
GPUVEC_DISTRIBUTION(r_dlnorm, lognormal_density)
GPUVEC_DISTRIBUTION(r_plnorm, lognormal_probability)
GPUVEC_DISTRIBUTION(r_qlnorm, lognormal_quantile)

}  // namespace gpuvec::ops
