# The derivatives of densities, distribution functions and quantile functions.

# The derivatives of the logarithm of each density. A count has no derivative.
density_scores <- list(
  beta = alist(
    x = strong_ratio(shape1 - 1, x) - strong_ratio(shape2 - 1, 1 - x),
    shape1 = quiet_log(x) - digamma_gap(shape1, shape1 + shape2),
    shape2 = quiet_log(1 - x) - digamma_gap(shape2, shape1 + shape2)
  ),
  binom = alist(prob = strong_ratio(x, prob) - strong_ratio(size - x, 1 - prob)),
  cauchy = alist(
    x = 2 * (location - x) / (scale^2 + (x - location)^2),
    location = 2 * (x - location) / (scale^2 + (x - location)^2),
    scale = 1 / scale - 2 * scale / (scale^2 + (x - location)^2)
  ),
  chisq = alist(
    x = strong_ratio(df / 2 - 1, x) - 0.5, df = (quiet_log(x / 2) - digamma(df / 2)) / 2
  ),
  exp = alist(x = -rate, rate = 1 / rate - x),
  f = alist(
    x = (strong_ratio(0.5 - 1 / df1, x) - 0.5 - 1 / df2) / (x / df2 + 1 / df1),
    df1 = variance_ratio_score(df1, df2, x, 1), df2 = variance_ratio_score(df2, df1, 1, x)
  ),
  gamma = alist(
    x = strong_ratio(shape - 1, x) - 1 / scale, shape = quiet_log(x / scale) - digamma(shape),
    scale = (x / scale - shape) / scale
  ),
  geom = alist(prob = 1 / prob - strong_ratio(x, 1 - prob)),
  lnorm = alist(
    x = ((meanlog - quiet_log(x)) / sdlog^2 - 1) / x, meanlog = (quiet_log(x) - meanlog) / sdlog^2,
    sdlog = (((quiet_log(x) - meanlog) / sdlog)^2 - 1) / sdlog
  ),
  logis = alist(
    x = tanh((location - x) / (2 * scale)) / scale,
    location = tanh((x - location) / (2 * scale)) / scale,
    scale = ((x - location) / scale * tanh((x - location) / (2 * scale)) - 1) / scale
  ),
  nbinom = alist(
    size = digamma_gap(x + size, size) + log(prob), prob = size / prob - strong_ratio(x, 1 - prob)
  ),
  nbinom_mu = alist(
    size = digamma_gap(x + size, size) - log1p(mu / size) + (mu - x) / (size + mu),
    mu = strong_ratio(x, mu) - 1 - (x - mu) / (mu + size)
  ),
  norm = alist(
    x = (mean - x) / sd^2, mean = (x - mean) / sd^2, sd = (((x - mean) / sd)^2 - 1) / sd
  ),
  pois = alist(lambda = strong_ratio(x, lambda) - 1),
  t = alist(
    x = -x * (1 + 1 / df) / (1 + x^2 / df),
    df = (digamma_gap((df + 1) / 2, df / 2) - log1p(x^2 / df) + (x^2 - 1) / (df + x^2)) / 2
  ),
  unif = alist(x = 0, min = 1 / (max - min), max = 1 / (min - max)),
  weibull = alist(
    x = strong_ratio(shape - 1, x) - shape / scale * (x / scale)^(shape - 1),
    shape = 1 / shape + quiet_log(x / scale) * (1 - (x / scale)^shape),
    scale = shape / scale * ((x / scale)^shape - 1)
  )
)

# By `own` degrees of freedom. The cap gives the limit for infinitely many others.
variance_ratio_score <- function(own, other, own_weight, other_weight) {
  other <- pmin(other, 1e30)
  share <- own * own_weight / (own * own_weight + other * other_weight)
  (quiet_log(share) - digamma_gap(own / 2, (own + other) / 2) + 1 - share * (own + other) / own) / 2
}

# How the quantile `q` of each continuous distribution moves with a parameter.
quantile_slopes <- list(
  beta = list(), chisq = list(), f = list(), t = list(),
  cauchy = alist(location = 1, scale = (q - location) / scale),
  exp = alist(rate = -q / rate), gamma = alist(scale = q / scale),
  lnorm = alist(meanlog = q, sdlog = strong_product(q, quiet_log(q) - meanlog) / sdlog),
  logis = alist(location = 1, scale = (q - location) / scale),
  norm = alist(mean = 1, sd = (q - mean) / sd),
  unif = alist(min = (max - q) / (max - min), max = (q - min) / (max - min)),
  weibull = alist(shape = -strong_product(q, quiet_log(q / scale)) / shape, scale = q / scale)
)

differentiable_distributions <- function() {
  c(
    paste0("d", setdiff(names(density_scores), "nbinom_mu")),
    paste0(c("p", "q"), rep(names(quantile_slopes), each = 2))
  )
}

distribution_form <- function(name) {
  all <- names(formals(r_named(name)))
  family <- substring(name, 2)
  options <- c("log", "log.p", "lower.tail", "mu", "ncp", if (family == "gamma") "rate")
  operands <- setdiff(all, options)
  code <- if (family == "nbinom") {
    by_mean <- density_form(c("x", "size", "mu"), "nbinom_mu")
    call("if", quote(missing(mu)), density_form(operands, family), by_mean)
  } else if (startsWith(name, "d")) {
    density_form(operands, family)
  } else {
    form <- if (startsWith(name, "p")) probability_form else quantile_form
    by_tail <- function(is_log) {
      forms <- lapply(c(TRUE, FALSE), form, operands = operands, family = family, is_log = is_log)
      call("if", quote(lower.tail), forms[[1]], forms[[2]])
    }
    call("if", quote(log.p), by_tail(TRUE), by_tail(FALSE))
  }
  refusal <- quote(refuse_derivative("a non-central distribution has no derivative here"))
  with_arguments_of(
    name, if ("ncp" %in% all) call("if", quote(missing(ncp)), code, refusal) else code
  )
}

density_form <- function(operands, family) {
  scores <- density_scores[[family]]
  call("if", quote(log), form_code(operands, scores), form_code(operands, scores, quote(result)))
}

# Code for the derivative of the probability `p`, as the call scales it, by the quantile `q`.
probability_slope <- function(operands, family, is_lower, is_log, p, q) {
  parameters <- sapply(operands[-1], as.name)
  density <- as.call(c(call("traceable", paste0("d", family)), q, parameters, log = is_log))
  if (is_log) density <- bquote(exp(.(density) - .(p)))
  if (is_lower) density else call("-", density)
}

probability_form <- function(operands, family, is_lower, is_log) {
  slopes <- c(list(q = 1), lapply(quantile_slopes[[family]], function(slope) call("-", slope)))
  common <- probability_slope(operands, family, is_lower, is_log, quote(result), quote(q))
  form_code(operands, slopes, common)
}

quantile_form <- function(operands, family, is_lower, is_log) {
  slopes <- lapply(quantile_slopes[[family]], function(slope) {
    do.call(substitute, list(slope, list(q = quote(result))))
  })
  slope <- probability_slope(operands, family, is_lower, is_log, quote(p), quote(result))
  form_code(operands, c(slopes, p = call("/", 1, slope)))
}
