# Densities, distribution functions and quantile functions.

# The operands that each one's operations take after the first, in terms of R's arguments.
distribution_parameters <- alist(
  beta = list(shape1, shape2), binom = list(size, prob), cauchy = list(location, scale),
  chisq = list(df / 2, 2L), exp = list(1 / rate, 0L), f = list(df1, df2),
  gamma = list(shape, scale),
  lnorm = list(meanlog, sdlog), logis = list(location, scale), nbinom = list(size, prob),
  nbinom_mu = list(size, mu), norm = list(mean, sd), pois = list(lambda, 0L), t = list(df, 0L),
  unif = list(min, max), weibull = list(shape, scale)
)

distribution_functions <- function() {
  all <- setdiff(names(distribution_parameters), "nbinom_mu")
  c(paste0("d", all), paste0("p", all), paste0("q", setdiff(all, "nbinom")))
}

# It has the arguments and the defaults of R's function. What follows from the choice of arguments
# alone is worked out once for each choice.
distribution_version <- function(name) {
  force(name)
  theirs <- formals(r_function(name))
  left_out <- as.call(c(quote(c), lapply(names(theirs), function(x) call("missing", as.name(x)))))
  weights <- 2^(seq_along(theirs) - 1)
  plans <- vector("list", sum(weights) + 1)
  plan_for <- function(is_missing) { # nolint: object_usage_linter.
    k <- sum(weights[is_missing]) + 1
    if (is.null(plans[[k]])) plans[[k]] <<- plan_distribution(name, theirs, !is_missing)
    plans[[k]]
  }
  body <- bquote(evaluate_distribution(plan_for(.(left_out)), nargs() - 1, environment(), .ctx))
  as.function(c(theirs, formals(function(.ctx) NULL), body))
}

declare(
  distribution_functions(), "stats",
  topic = "Distributions", version = distribution_version(name),
  batch = elementwise_rule(name, "first"), needs = "real numbers, and no `ncp`"
)

# Code for the operands, and for the given arguments that must be numbers. It is empty if the call
# is left to R.
plan_distribution <- function(name, arguments, is_given) {
  given <- names(arguments)[is_given]
  family <- family_for(substring(name, 2), given)
  if (is.null(family)) {
    return(list())
  }
  parameters <- distribution_parameters[[family]]
  needed <- c(names(arguments)[1], all.vars(parameters))
  if (any(cpp_gaps(as.list(arguments[setdiff(needed, given)])))) {
    return(list())
  }
  list(
    operation = paste0(substr(name, 1, 1), if (family == "chisq") "gamma" else family),
    numbers = setdiff(given, c("log", "log.p", "lower.tail")),
    operands = as.call(append(as.list(parameters), as.name(needed[1]), 1))
  )
}

# `count` includes the arguments that were missing in the caller, which are an error when read.
evaluate_distribution <- function(plan, count, frame, .ctx) {
  if (length(plan) == 0) {
    return(NULL)
  }
  if (count == 1 && plan$operation == "pnorm") {
    return(.Call(`_gpuvec_cpp_unary`, plan$operation, frame$q, .ctx))
  }
  form <- if (count > length(plan$numbers)) form_in(frame) else 0L
  for (name in plan$numbers) if (!is_real(frame[[name]])) form <- NULL
  if (!is.null(form)) {
    operands <- eval(plan$operands, frame)
    like_longest(compute_distribution(plan$operation, form, operands, .ctx), operands, .ctx)
  }
}

# NULL for a non-central one, and for arguments to which R objects.
family_for <- function(family, given) {
  if ("ncp" %in% given || all(c("rate", "scale") %in% given) || all(c("prob", "mu") %in% given)) {
    return(NULL)
  }
  if ("mu" %in% given) "nbinom_mu" else family
}

# The bits of ops/tails.h.
form_in <- function(frame) {
  flags <- mget(c("log", "log.p", "lower.tail"), frame, ifnotfound = list(FALSE, FALSE, TRUE))
  if (all(vapply(flags, is_flag, NA))) (flags$log || flags$log.p) + 2L * !flags$lower.tail
}

compute_distribution <- function(name, form, operands, .ctx) {
  x <- operands[[1]]
  if (name %in% c("pbeta", "qbeta")) require_proper_shapes(operands[[2]], operands[[3]])
  if (name == "pnorm" && form %% 2 == 0 && is_standard(operands[[2]], operands[[3]])) {
    return(cpp_compute(name, list(if (form == 0) x else -x), length(x), .ctx))
  }
  if (name %in% c("dbinom", "dnbinom", "dnbinom_mu", "dpois")) x <- checked_whole(x, "point", .ctx)
  compute(name, form, x, operands[[2]], operands[[3]], .ctx = .ctx)
}

require_proper_shapes <- function(a, b) {
  if (is_attempt() && !isTRUE(are_spread(0, a) && are_spread(0, b))) {
    leave_to_r("Versions of R differ on the limits of the beta distribution.")
  }
}

is_standard <- function(mean, sd) {
  !is_resident(mean) && !is_resident(sd) && identical(mean, 0) && identical(sd, 1)
}
