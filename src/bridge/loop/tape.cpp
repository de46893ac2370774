#include "bridge/loop/tape.h"

#include <R_ext/Random.h>

#include <array>

#include "bridge/runtime/r_api.h"

namespace gpuvec {

f64 draw_in_r(const Request& request) {
  using Sampler = f64 (*)(f64, f64);
  static constexpr std::array<Sampler, 14> samplers = {[](f64, f64) { return unif_rand(); },
                                                       [](f64, f64) { return norm_rand(); },
                                                       [](f64, f64) { return exp_rand(); },
                                                       [](f64 a, f64) { return R_unif_index(a); },
                                                       [](f64 a, f64) { return Rf_rchisq(a); },
                                                       [](f64 a, f64) { return Rf_rgeom(a); },
                                                       [](f64 a, f64) { return Rf_rpois(a); },
                                                       [](f64 a, f64) { return Rf_rt(a); },
                                                       Rf_rbeta,
                                                       Rf_rbinom,
                                                       Rf_rf,
                                                       Rf_rgamma,
                                                       Rf_rnbinom,
                                                       Rf_rnbinom_mu};
  return samplers.at(static_cast<std::size_t>(request.kind))(request.a, request.b);
}

}  // namespace gpuvec
