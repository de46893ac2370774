# Definitions of R's classical tests for compiled loops. Where one stops, R's own function runs that
# iteration, and gives its own answer or error.

#' @importFrom stats pchisq pf pt qf qnorm qt
NULL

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
    conf.int = loop_opaque(mu + t_interval(t, test$df, alternative, conf.level) * test$stderr),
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
    conf.int = loop_opaque(tanh(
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

tail_of_normal <- function(z, alternative) {
  switch(alternative, less = pnorm(z), greater = pnorm(-z), 2 * pnorm(-abs(z)))
}

defined_var_test <- function(x, y, ratio = 1, alternative = c("two.sided", "less", "greater"),
                             conf.level = 0.95) {
  alternative <- match.arg(alternative)
  stopifnot(
    is.finite(x), is.finite(y), length(x) > 1L, length(y) > 1L, length(ratio) == 1L,
    conf.level > 0, conf.level < 1
  )
  df1 <- length(x) - 1L
  df2 <- length(y) - 1L
  estimate <- var(as.vector(x)) / var(as.vector(y))
  lower <- pf(estimate / ratio, df1, df2)
  classed_result(
    statistic = c(F = as.vector(estimate / ratio)), parameter = c("num df" = df1, "denom df" = df2),
    p.value = switch(alternative, less = lower, greater = 1 - lower, 2 * min(lower, 1 - lower)),
    conf.int = loop_opaque(estimate / qf(df1 = df1, df2 = df2, switch(alternative,
      less = c(1, 1 - conf.level), greater = c(conf.level, 0), (1 + c(1, -1) * conf.level) / 2
    ))),
    estimate = c("ratio of variances" = estimate)
  )
}

# Versions of R differ over zeros, and over ties in an exact test.
defined_wilcox_test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"),
                                mu = 0, paired = FALSE, exact = NULL, correct = TRUE) {
  alternative <- match.arg(alternative)
  stopifnot(is.numeric(x), is.finite(x), length(x) > 0L, length(mu) == 1L, is.finite(mu))
  if (!is.null(y)) stopifnot(is.numeric(y), is.finite(y), length(y) > 0L)
  test <- if (loop_flag(paired)) {
    stopifnot(length(x) == length(y))
    signed_ranks(as.vector(x - y - mu))
  } else if (is.null(y)) {
    signed_ranks(as.vector(x - mu))
  } else {
    rank_sum(as.vector(x - mu), as.vector(y))
  }
  is_exact <- if (is.null(exact)) test$is_small else loop_flag(exact)
  shift <- test$statistic[[1L]] - test$most / 2
  p <- if (is_exact) {
    exact_rank_tail(test, shift, alternative)
  } else {
    correction <- loop_flag(correct) * switch(alternative, less = -1, greater = 1, sign(shift)) / 2
    stopifnot(test$variance > 0)
    tail_of_normal((shift - correction) / sqrt(test$variance), alternative)
  }
  classed_result(statistic = test$statistic, p.value = p)
}

# Either statistic is symmetric, from 0 to `most`.
exact_rank_tail <- function(test, shift, alternative) {
  stopifnot(!test$has_ties, length(test$tails) == test$most + 1)
  place <- test$most / 2 + switch(alternative, less = shift, greater = -shift, -abs(shift))
  min(switch(alternative, two.sided = 2, 1) * test$tails[[place + 1]], 1)
}

# Ties lower the ranks' sum of squares.
has_tied_ranks <- function(ranks) {
  count <- as.double(length(ranks))
  sum(ranks^2) < count * (count + 1) * (2 * count + 1) / 6
}

signed_ranks <- function(x) {
  stopifnot(x != 0)
  ranks <- rank(abs(x))
  list(
    statistic = c(V = sum(ranks[x > 0])), most = sum(ranks), variance = sum(ranks^2) / 4,
    has_ties = has_tied_ranks(ranks), is_small = length(x) < 50L, tails = loop_rank_tails(x)
  )
}

rank_sum <- function(x, y) {
  ranks <- rank(c(x, y))
  count <- length(ranks)
  most <- as.double(length(x)) * length(y)
  list(
    statistic = c(W = sum(ranks[seq_along(x)]) - length(x) * (length(x) + 1) / 2), most = most,
    variance = most * sum((ranks - (count + 1) / 2)^2) / (count * (count - 1)),
    has_ties = has_tied_ranks(ranks), is_small = max(length(x), length(y)) < 50L,
    tails = loop_rank_tails(x, y)
  )
}

# R tabulates the exact distribution, if the samples are small and their sizes do not vary.
loop_rank_tails <- function(...) {
  sizes <- lapply(list(...), function(x) size_of(as_numbers(x)))
  if (all(vapply(sizes, is_known, NA))) do.call(derive, c(rank_tails, sizes)) else known(0)
}

rank_tails <- function(m, n = NULL) {
  if (max(m, n) >= 50 || min(m, n) < 1) {
    0
  } else if (is.null(n)) {
    stats::psignrank(0:(m * (m + 1) / 2), m)
  } else {
    stats::pwilcox(0:(m * n), m, n)
  }
}

# Pearson's statistic, with Yates's `correction`.
pearson_statistic <- function(observed, expected, correction) {
  stopifnot(is.finite(observed), observed >= 0, expected > 0)
  if (any(expected < 5)) warning("R warns that the approximation may be poor.")
  sum((abs(observed - expected) - correction)^2 / expected)
}

defined_chisq_test <- function(x, y = NULL, correct = TRUE, p = rep(1 / length(x), length(x))) {
  if (!is.null(y)) {
    stopifnot(!is.matrix(x))
    x <- table(x, y)
  }
  observed <- as.vector(x)
  correction <- 0
  if (is.matrix(x)) {
    stopifnot(nrow(x) > 1L, ncol(x) > 1L)
    expected <- as.vector(outer(as.vector(rowSums(x)), as.vector(colSums(x)))) / sum(observed)
    if (loop_flag(correct) && length(x) == 4L) correction <- min(0.5, abs(observed - expected))
    df <- (nrow(x) - 1L) * (ncol(x) - 1L)
  } else {
    stopifnot(length(x) > 1L, length(p) == length(x), abs(sum(p) - 1) < 1e-9)
    expected <- sum(observed) * as.vector(p)
    df <- length(x) - 1
  }
  statistic <- pearson_statistic(observed, expected, correction)
  classed_result(
    statistic = c("X-squared" = statistic), parameter = c(df = df),
    p.value = pchisq(statistic, df, lower.tail = FALSE), expected = loop_lacks("expected")
  )
}

# For one sample, or for two with no `p`.
defined_prop_test <- function(x, n, p = NULL, alternative = c("two.sided", "less", "greater"),
                              conf.level = 0.95, correct = TRUE) {
  alternative <- match.arg(alternative)
  stopifnot(!is.matrix(x), length(x) == length(n), n > 0, conf.level > 0, conf.level < 1)
  x <- as.vector(x)
  n <- as.vector(n)
  test <- if (loop_flag(length(x) == 1L)) {
    one_proportion(x, n, if (is.null(p)) 0.5 else as.vector(p), loop_flag(correct))
  } else {
    stopifnot(length(x) == 2L, is.null(p))
    two_proportions(x, n, loop_flag(correct))
  }
  statistic <- pearson_statistic(c(x, n - x), c(n * test$p, n * (1 - test$p)), test$correction)
  classed_result(
    statistic = c("X-squared" = statistic), parameter = c(df = test$df), estimate = test$estimate,
    p.value = tail_of_normal(sign(test$shift) * sqrt(statistic), alternative),
    conf.int = loop_opaque(
      proportion_interval(x, n, test$correction, normal_interval(alternative, conf.level))
    )
  )
}

one_proportion <- function(x, n, p, corrects) {
  stopifnot(length(p) == 1L)
  list(
    p = p, shift = x / n - p, correction = min(corrects / 2, abs(x - n * p)), df = 1L,
    estimate = c(p = x / n)
  )
}

two_proportions <- function(x, n, corrects) {
  shift <- x[1L] / n[1L] - x[2L] / n[2L]
  list(
    p = sum(x) / sum(n), shift = shift, correction = min(corrects / 2, abs(shift) / sum(1 / n)),
    df = 1, estimate = setNames(x / n, c("prop 1", "prop 2"))
  )
}

# Wilson's for one sample, and Wald's for a difference. `z` has the two ends' normal scores.
proportion_interval <- function(x, n, correction, z) {
  shares <- x / n
  if (loop_flag(length(x) == 1L)) {
    edge <- pmin(pmax(shares + c(-1, 1) * correction / n, 0), 1)
    ends <- (edge + z^2 / (2 * n) + z * sqrt(
      edge * (1 - edge) / n + z^2 / (4 * n^2)
    )) / (1 + z^2 / n)
    return(ifelse(is.finite(z) & edge != c(0, 1), ends, c(0, 1)))
  }
  spread <- sqrt(sum(shares * (1 - shares) / n))
  ends <- shares[1L] - shares[2L] + z * spread + c(-1, 1) * correction * sum(1 / n)
  ifelse(is.finite(z), pmin(pmax(ends, -1), 1), c(-1, 1))
}

# The handler for a test of two samples, which may be given as a formula. `f` is its definition.
translate_test <- function(name, f) {
  callee <- list(
    value = known(function_of_r(name)), name = name, rule = list(apply = defined_by(f))
  )
  function(code, scope, is_used) {
    if (length(code) < 2 || !is_head(code[[2]], "~")) {
      return(call_function(callee, promises_in(code, scope)))
    }
    code <- match.call(function(formula, data, ...) NULL, code)
    formula <- code[["formula"]]
    options <- code[!names(code) %in% c("formula", "data")]
    is_usual <- length(formula) == 3 && is.name(formula[[3]]) &&
      all(names(options)[-1] %in% setdiff(names(formals(f)), c("x", "y", "paired")))
    if (!is_usual) refuse("its formula has more than a response and a group, or it has that option")
    data <- data_columns(code[["data"]], scope, may_draw = FALSE)
    sides <- lapply(as.list(formula)[-1], translate, among_columns(data, scope))
    samples <- call_definition(samples_by_group, sides[[1]], sides[[2]])$items
    result <- call_function(callee, c(lapply(samples, kept_promise), promises_in(options, scope)))
    # R names t.test()'s estimates by the groups.
    if (name == "t.test") result$items$estimate <- NULL
    result
  }
}

samples_by_group <- function(response, group) {
  groups <- loop_groups(group)
  stopifnot(groups$count == 2L, length(response) == length(group), !is.matrix(response))
  list(x = response[which(groups$codes == 1L)], y = response[which(groups$codes == 2L)])
}
