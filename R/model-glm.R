# The compiled parts of the binomial family. All of the other families and links are R code, which
# runs as placed code, and so do the user's own.

# Beyond this, R holds the logit's inverse away from 0 and 1.
steepest_logit <- 30

on_doubles <- function(x, f) {
  if (is.double(x) && length(x) > 0) placed_like(f(cpp_codes(x)), x)
}

device_logit <- function(mu, .ctx) {
  on_doubles(mu, function(mu) {
    if (isTRUE(all(mu >= 0 & mu <= 1))) {
      log(mu / (1 - mu))
    } else {
      leave_to_r("A mean lies outside 0 to 1.")
    }
  })
}

device_logit_inverse <- function(eta, .ctx) {
  on_doubles(eta, function(eta) {
    limits <- choose_by(eta > 0, 2^52, 2^-52, .ctx)
    odds <- choose_by(!is.na(eta) & abs(eta) > steepest_logit, limits, exp(eta), .ctx)
    odds / (1 + odds)
  })
}

device_logit_slope <- function(eta, .ctx) {
  on_doubles(eta, function(eta) {
    odds <- exp(eta)
    choose_by(!is.na(eta) & abs(eta) > steepest_logit, 2^-52, odds / (1 + odds)^2, .ctx)
  })
}

device_binomial_deviances <- function(y, mu, weights, .ctx) {
  sides <- list(y, mu, weights)
  if (!all(vapply(sides, has_real_storage, NA), lengths(sides) %in% c(1, length(y)))) {
    return(NULL)
  }
  part <- function(share, mean) share * log(choose_by(share == 0, 1, share / mean, .ctx))
  share <- doubles_in(y)
  mean <- doubles_in(mu)
  placed_like(2 * doubles_in(weights) * (part(share, mean) + part(1 - share, 1 - mean)), y)
}

declare_routine("C_logit_link", "glm.fit", device_logit)
declare_routine("C_logit_linkinv", "glm.fit", device_logit_inverse)
declare_routine("C_logit_mu_eta", "glm.fit", device_logit_slope)
declare_routine("C_binomial_dev_resids", "glm.fit", device_binomial_deviances)
