# lm(), aov() and glm() in compiled loops, and what is asked of their fits. The definitions stop
# wherever R would warn, drop a column or halve a step, so R runs that iteration.

#' @importFrom stats dbinom dcauchy dgamma dnorm dpois pcauchy plogis pnorm qcauchy
NULL

translate_model <- function(name) {
  force(name)
  function(code, scope, is_used) {
    charge(costs_in_r[[name]])
    allowed <- c("data", if (name == "glm") "family", "formula", "offset", "subset", "weights")
    given <- if (!"..." %in% all.names(code)) as.list(match.call(function_of_r(name), code))[-1]
    if (!"formula" %in% names(given) || !all(names(given) %in% allowed)) {
      refuse(paste("it has arguments other than", toString(allowed)))
    }
    family <- if (name == "glm") loop_family(given$family, scope)
    data <- data_columns(given$data, scope, may_draw = name != "aov")
    model <- loop_formula(given$formula, data, scope)
    parts <- model_parts(model, among_columns(data, model$scope), given, family)
    fit <- do.call(call_definition, quote = TRUE, c(
      if (name == "glm") defined_glm else defined_lm, parts$values, lapply(family, known),
      labels = list(known(parts$layout$labels)),
      intercept = list(known(attr(model$terms, "intercept")))
    ))
    has_offset <- !is_literal(parts$values$offset)
    kind <- list(name = if (name == "glm") "glm" else "lm", is_aov = name == "aov")
    c(fit, list(model = c(model, kind, parts["layout"], has_offset = has_offset)))
  }
}

# The `layout` of the design, and the `values` that a definition takes.
model_parts <- function(model, scope, given, family) {
  variables <- lapply(as.list(attr(model$terms, "variables"))[-1], model_variable, scope)
  extras <- lapply(
    given[intersect(c("weights", "offset", "subset"), names(given))], model_variable, scope
  )
  if (!is.null(extras$subset) && extras$subset$type != logical_type) {
    refuse("its `subset` is not logical")
  }
  layout <- design_columns(model$terms, variables, scope$home)
  offsets <- c(variables[attr(model$terms, "offset")], list(extras$offset)[!is.null(extras$offset)])
  carried <- c(
    model_response(variables[[1]], family), list(weights = extras$weights)[!is.null(extras$weights)]
  )
  if (length(offsets) > 0) {
    carried$offset <- Reduce(function(a, b) apply_named("+", list(a, b)), offsets)
  }
  is_vector <- function(x) is.null(x$extents) && x$type <= double_type
  if (!all(vapply(carried, is_vector, NA))) {
    refuse("its response, weights or offset are not a vector of numbers")
  }
  all <- c(list(NULL), variables[-1], unname(carried))
  written <- write_design(layout, all, extras$subset, length(variables) + seq_along(carried))
  values <- list(design = written$design, weights = known(1), offset = known(0))
  values[names(carried)] <- written$carried
  list(layout = layout, values = values)
}

# A binomial response may be a factor, whose first level is failure, or two columns of counts.
model_response <- function(y, family) {
  is_binomial <- isTRUE(endsWith(c(family$family, "")[1], "binomial"))
  if (is_binomial && y$type > text_type) {
    first <- levels(stand_in_for(y))[1]
    y <- call_definition(function(y, first) {
      stopifnot(any(y == first, na.rm = TRUE))
      y != first
    }, y, known(first))
  } else if (is_binomial && !is.null(y$extents)) {
    require_same_size(y$extents[[2]], known(2L))
    return(list(y = loop_subset(y, gap, known(1L)), failures = loop_subset(y, gap, known(2L))))
  }
  list(y = y)
}

defined_lm <- function(design, y, weights, offset, labels, intercept) {
  stopifnot(weights >= 0)
  solved <- loop_least_squares(design, y - offset, weights)
  count <- if (is.null(loop_vector_or_null(weights))) length(y) else sum(weights != 0)
  df <- count - length(labels)
  # R has a warning for a perfect fit, whose residuals are rounding errors.
  stopifnot(df > 0L, solved$squares > 1e-18 * sum(weights * y^2))
  classed_result(
    coefficients = setNames(solved$coefficients, labels),
    residuals = loop_by_row(y - offset - loop_linear_predictor(design, solved$coefficients)),
    fitted.values = loop_by_row(loop_linear_predictor(design, solved$coefficients) + offset),
    rank = length(labels), df.residual = df, effects = loop_lacks("effects"),
    call = loop_lacks("call"),
    contrasts = loop_lacks("contrasts"),
    .unscaled = loop_unscaled_covariance(solved$factor, labels), .dispersion = solved$squares / df,
    .explained = solved$explained,
    .deviance = solved$squares, .count = count, .weights = weights, .intercept = intercept,
    .aic = count * (log(2 * pi * solved$squares / count) + 1) + 2 * (length(labels) + 1) -
      sum(log(weights[weights != 0]))
  )
}

loop_vector_or_null <- function(x) {
  if (is_literal(x)) known(NULL) else x
}

loop_links <- c(
  "1/mu^2", "cauchit", "cloglog", "identity", "inverse", "log", "logit", "probit", "sqrt"
)
loop_families <- c(
  "binomial", "Gamma", "gaussian", "inverse.gaussian", "poisson", "quasibinomial", "quasipoisson"
)

# The names of the `family` and the `link` that glm()'s argument `code` asks for.
loop_family <- function(code, scope) {
  if (is.null(code)) code <- "gaussian"
  if (is_head(code, loop_families) && length(code) <= 2) {
    # A link may be named without quotes.
    link <- lapply(as.list(code)[-1], function(x) {
      if (is.name(x) && as.character(x) %in% loop_links) {
        known(as.character(x))
      } else {
        translate(x, scope)
      }
    })
    maker <- find_function(as.character(code[[1]]), scope)
    if (!identical(maker$value, function_of_r(as.character(code[[1]])))) {
      refuse("its family is your own")
    }
    family <- known(unless_noisy(do.call(maker$value, lapply(link, pin))))
  } else {
    family <- translate(code, scope)
    if (!is_known(family)) refuse("its family differs between iterations")
    if (is.character(family$value)) family <- find_function(pin(family), scope)
  }
  found <- pin(derive(standard_family, family))
  if (is.null(found)) refuse("its family or its link is not one of R's usual ones")
  found
}

standard_family <- function(family) {
  is_maker <- is.function(family) &&
    any(vapply(loop_families, function(name) identical(family, function_of_r(name)), NA))
  if (is_maker) family <- family()
  is_named <- inherits(family, "family") &&
    isTRUE(family$family %in% loop_families && family$link %in% loop_links)
  own <- if (is_named) do.call(function_of_r(family$family), list(family$link))
  if (is_named && identical(family, own, ignore.environment = TRUE)) {
    unclass(family)[c("family", "link")]
  }
}

linked <- function(mu, link) {
  switch(link,
    "1/mu^2" = 1 / mu^2, cauchit = qcauchy(mu), cloglog = log(-log(1 - mu)), identity = mu,
    inverse = 1 / mu, log = log(mu), logit = log(mu / (1 - mu)), probit = qnorm(mu), sqrt = sqrt(mu)
  )
}

unlinked <- function(eta, link) {
  switch(link, "1/mu^2" = , sqrt = stopifnot(eta > 0), NULL)
  switch(link,
    "1/mu^2" = 1 / sqrt(eta), cauchit = pcauchy(eta), cloglog = -expm1(-exp(eta)), identity = eta,
    inverse = 1 / eta, log = exp(eta), logit = 1 / (1 + exp(-eta)), probit = pnorm(eta),
    sqrt = eta^2
  )
}

link_slope <- function(eta, mu, link) {
  switch(link,
    "1/mu^2" = -mu / (2 * eta), cauchit = dcauchy(eta), cloglog = exp(eta - exp(eta)), identity = 1,
    inverse = -mu^2, log = mu, logit = mu * (1 - mu), probit = dnorm(eta), sqrt = 2 * eta
  )
}

family_variance <- function(mu, family) {
  switch(
    family, binomial = , quasibinomial = mu * (1 - mu), gaussian = 1, Gamma = mu^2,
    inverse.gaussian = mu^3, mu
  )
}

times_log <- function(y, mu) {
  ifelse(y == 0, 0, y * log(y / mu))
}

# R holds the means away from the ends of their range, and warns there. These stay clear of that.
family_deviance <- function(y, mu, weights, family, link) {
  switch(family,
    binomial = , quasibinomial = stopifnot(mu > 1e-12, mu < 1 - 1e-12),
    gaussian = switch(link, log = stopifnot(mu > 1e-12), NULL),
    stopifnot(mu > 1e-12)
  )
  deviance <- sum(weights * switch(family,
    binomial = , quasibinomial = 2 * (times_log(y, mu) + times_log(1 - y, 1 - mu)),
    gaussian = (y - mu)^2, Gamma = -2 * (log(y / mu) - (y - mu) / mu),
    inverse.gaussian = (y - mu)^2 / (y * mu^2), 2 * (times_log(y, mu) - (y - mu))
  ))
  stopifnot(is.finite(deviance))
  deviance
}

family_start <- function(y, weights, family) {
  switch(family,
    binomial = stopifnot(y >= 0, y <= 1, abs(weights * y - round(weights * y)) < 1e-6),
    quasibinomial = stopifnot(y >= 0, y <= 1), poisson = stopifnot(y >= 0, y == trunc(y)),
    quasipoisson = stopifnot(y >= 0), gaussian = NULL, stopifnot(y > 0)
  )
  switch(
    family, binomial = , quasibinomial = (weights * y + 0.5) / (weights + 1), poisson = ,
    quasipoisson = y + 0.1, y
  )
}

# Without the count of coefficients.
family_aic <- function(y, trials, mu, weights, deviance, family) {
  total <- sum(weights + 0 * y)
  switch(family,
    binomial = {
      sizes <- if (any(trials > 1)) trials + 0 * y else weights + 0 * y
      -2 * sum(weights / sizes * dbinom(round(sizes * y), round(sizes), mu, log = TRUE))
    },
    poisson = -2 * sum(weights * dpois(y, mu, log = TRUE)),
    gaussian = length(y) * (log(2 * pi * deviance / length(y)) + 1) + 2 - sum(log(weights + 0 * y)),
    Gamma = 2 -
      2 * sum(weights * dgamma(y, total / deviance, scale = mu * deviance / total, log = TRUE)),
    inverse.gaussian = total * (1 + log(2 * pi * deviance / total)) + 3 * sum(weights * log(y)) + 2,
    NA_real_
  )
}

# Fisher's scoring, with the start and the test of convergence that ?glm.control gives.
defined_glm <- function(design, y, weights, offset, family, link, labels, intercept,
                        failures = NULL) {
  trials <- 1
  if (!is.null(failures)) {
    stopifnot(y == trunc(y), failures == trunc(failures))
    trials <- y + failures
    y <- y / trials
    weights <- weights * trials
  }
  df <- length(y) - length(labels)
  stopifnot(weights > 0, df > 0L)
  eta <- linked(family_start(y, weights, family), link)
  mu <- unlinked(eta, link)
  deviance <- family_deviance(y, mu, weights, family, link)
  steps <- 0L
  repeat {
    steps <- steps + 1L
    slope <- link_slope(eta, mu, link)
    working <- weights * slope^2 / family_variance(mu, family)
    solved <- loop_least_squares(design, eta - offset + (y - mu) / slope, working)
    eta <- loop_linear_predictor(design, solved$coefficients) + offset
    mu <- unlinked(eta, link)
    before <- deviance
    deviance <- family_deviance(y, mu, weights, family, link)
    if (abs(deviance - before) / (0.1 + abs(deviance)) < 1e-8) break
    stopifnot(steps < 25L)
  }
  stopifnot(deviance > 1e-12)
  classed_result(
    coefficients = setNames(solved$coefficients, labels),
    residuals = loop_by_row((y - mu) / link_slope(eta, mu, link)),
    fitted.values = loop_by_row(mu), linear.predictors = loop_by_row(eta), rank = length(labels),
    deviance = deviance,
    aic = family_aic(y, trials, mu, weights, deviance, family) + 2 * length(labels),
    null.deviance = null_deviance(y, weights, offset, family, link, intercept), iter = steps,
    df.residual = df,
    df.null = length(y) - intercept, converged = TRUE, boundary = FALSE,
    effects = loop_lacks("effects"),
    call = loop_lacks("call"), control = loop_lacks("control"), contrasts = loop_lacks("contrasts"),
    family = loop_lacks("family"), formula = loop_lacks("formula"), data = loop_lacks("data"),
    .unscaled = loop_unscaled_covariance(solved$factor, labels), .deviance = deviance,
    .count = length(y),
    .dispersion = switch(
      family, binomial = , poisson = 1, sum(working * ((y - mu) / link_slope(eta, mu, link))^2) / df
    ),
    .is_scaled = switch(family, binomial = , poisson = FALSE, TRUE), .link = link
  )
}

# The deviance of the intercept alone. With an offset R fits it anew, so a loop lacks it.
null_deviance <- function(y, weights, offset, family, link, intercept) {
  if (!is.null(loop_vector_or_null(offset))) loop_lacks("null.deviance")
  mu <- if (intercept) sum(weights * y) / sum(weights + 0 * y) else unlinked(0, link)
  family_deviance(y, mu, weights, family, link)
}
