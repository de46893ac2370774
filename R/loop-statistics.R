# Definitions of statistics for compiled loops. They are translated, and never run by R. Where one
# stops, R's own function runs that iteration, and gives its own answer or error.

#' @importFrom stats cor cov median pt qnorm qt quantile sd setNames var
NULL

defined_var <- function(x, y = NULL, na.rm = FALSE) {
  if (!is.null(y) || is.matrix(x)) {
    stopifnot(!na.rm)
    return(cov(x, y))
  }
  if (na.rm) x <- x[!is.na(x)]
  stopifnot(length(x) > 0L)
  centre <- mean(x)
  spread <- sum((x - centre)^2) / (length(x) - 1L)
  if (is.na(spread) && (length(x) < 2L || anyNA(x))) NA_real_ else spread
}

defined_sd <- function(x, na.rm = FALSE) {
  sqrt(var(as.vector(x), na.rm = na.rm))
}

centred_columns <- function(x) {
  x - rep(unname(colMeans(x)), each = nrow(x))
}

defined_cov <- function(x, y = NULL) {
  if (is.matrix(x)) {
    stopifnot(is.null(y), nrow(x) > 1L, all(is.finite(x)))
    return(crossprod(centred_columns(x)) / (nrow(x) - 1L))
  }
  stopifnot(!is.matrix(y), length(x) == length(y), length(x) > 1L)
  products <- sum((x - mean(x)) * (y - mean(y)))
  if (is.na(products) && (anyNA(x) || anyNA(y))) NA_real_ else products / (length(x) - 1L)
}

defined_cor <- function(x, y = NULL, use = "everything", method = "pearson") {
  stopifnot(use == "everything", method == "pearson" || method == "spearman")
  if (is.matrix(x)) {
    stopifnot(method == "pearson")
    return(correlations_of(cov(x, y)))
  }
  if (method == "spearman") {
    stopifnot(!anyNA(x), !anyNA(y))
    return(pearson_correlation(rank(x), rank(y)))
  }
  pearson_correlation(x, y)
}

pearson_correlation <- function(x, y) {
  spreads <- sd(x) * sd(y)
  stopifnot(is.na(spreads) || spreads > 0)
  min(max(cov(x, y) / spreads, -1), 1)
}

correlations_of <- function(covariances) {
  spreads <- sqrt(as.vector(diag(covariances)))
  stopifnot(spreads > 0)
  result <- pmin(pmax(covariances / outer(spreads, spreads), -1), 1)
  for (k in seq_along(spreads)) result[k, k] <- 1
  result
}

# The dots of R's generics would take `y` for an option.
defined_t_test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0,
                           paired = FALSE, var.equal = FALSE, conf.level = 0.95) {
  alternative <- match.arg(alternative)
  stopifnot(is.numeric(x), length(mu) == 1L, !is.na(mu), conf.level >= 0, conf.level <= 1)
  test <- if (loop_flag(paired)) {
    stopifnot(length(x) == length(y))
    one_sample(x - y, "mean difference")
  } else if (is.null(y)) {
    one_sample(x, "mean of x")
  } else {
    two_samples(complete_values(x), complete_values(y), var.equal)
  }
  stopifnot(test$stderr > 10 * 2^-52 * max(abs(test$estimate)))
  t <- (test$centre - mu) / test$stderr
  classed_result(
    statistic = c(t = as.vector(t)), parameter = c(df = test$df),
    p.value = tail_of_t(t, test$df, alternative),
    conf.int = loop_interval(mu + t_interval(t, test$df, alternative, conf.level) * test$stderr),
    estimate = test$estimate, stderr = test$stderr
  )
}

# Most samples have no NA, and then need no copy.
complete_values <- function(x) {
  if (loop_is_complete(x)) x else x[!is.na(x)]
}

one_sample <- function(x, label) {
  x <- complete_values(x)
  stopifnot(length(x) > 1L)
  centre <- mean(x)
  list(
    centre = centre, estimate = setNames(centre, label), df = length(x) - 1,
    stderr = sqrt(var(as.vector(x)) / length(x))
  )
}

two_samples <- function(x, y, var.equal) {
  nx <- length(x)
  ny <- length(y)
  stopifnot(nx > 1L, ny > 1L, is.numeric(y))
  estimate <- c("mean of x" = mean(x), "mean of y" = mean(y))
  vx <- var(as.vector(x))
  vy <- var(as.vector(y))
  if (var.equal) {
    df <- nx + ny - 2
    stderr <- sqrt(((nx - 1) * vx + (ny - 1) * vy) / df * (1 / nx + 1 / ny))
  } else {
    stderr <- sqrt(vx / nx + vy / ny)
    df <- (vx / nx + vy / ny)^2 / ((vx / nx)^2 / (nx - 1) + (vy / ny)^2 / (ny - 1))
  }
  list(centre = estimate[[1L]] - estimate[[2L]], estimate = estimate, df = df, stderr = stderr)
}

tail_of_t <- function(t, df, alternative) {
  switch(
    alternative, less = pt(t, df), greater = pt(t, df, lower.tail = FALSE), 2 * pt(-abs(t), df)
  )
}

t_interval <- function(t, df, alternative, level) {
  switch(alternative,
    less = c(-Inf, t + qt(level, df)),
    greater = c(t - qt(level, df), Inf),
    t + c(-1, 1) * qt(1 - (1 - level) / 2, df)
  )
}

defined_cor_test <- function(x, y, alternative = c("two.sided", "less", "greater"),
                             method = "pearson", exact = NULL, conf.level = 0.95) {
  alternative <- match.arg(alternative)
  stopifnot(
    method == "pearson", is.numeric(x), is.numeric(y), length(x) > 3L, !anyNA(x), !anyNA(y),
    conf.level >= 0, conf.level <= 1
  )
  r <- cor(as.vector(x), as.vector(y))
  df <- length(x) - 2L
  t <- sqrt(df) * r / sqrt(1 - r^2)
  classed_result(
    statistic = c(t = t), parameter = c(df = df), p.value = tail_of_t(t, df, alternative),
    estimate = c(cor = r),
    conf.int = loop_interval(tanh(
      atanh(r) + normal_interval(alternative, conf.level) / sqrt(df - 1L)
    ))
  )
}

normal_interval <- function(alternative, level) {
  switch(
    alternative, less = c(-Inf, qnorm(level)), greater = c(-qnorm(level), Inf),
    c(-1, 1) * qnorm((1 + level) / 2)
  )
}

loop_flag <- function(x) {
  known(pinned_flag(x))
}

loop_is_complete <- function(x) {
  key <- guess("no NA")
  if (!is.null(key)) {
    require_that(op("logical_not", as_numbers(call_definition(defined_any_na, x))$reg), guess = key)
  }
  known(!is.null(key))
}

# R gives an interval the attribute "conf.level", which only subscripts and joins drop.
loop_interval <- function(x) {
  with_shape_of(as_numbers(x), list(margins = unknown_labels))
}
