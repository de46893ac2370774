# Definitions of statistics for compiled loops. They are translated, and never run by R. Where one
# stops, R's own function runs that iteration, and gives its own answer or error.

#' @importFrom stats cor cov median quantile rnorm sd setNames var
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

defined_scale <- function(x, center = TRUE, scale = TRUE) {
  stopifnot(is.numeric(x), !anyNA(x))
  x <- matrix(as.vector(x), NROW(x), NCOL(x))
  if (loop_flag(center)) x <- centred_columns(x)
  if (loop_flag(scale)) x <- x / rep(sqrt(colSums(x^2) / max(nrow(x) - 1L, 1L)), each = nrow(x))
  loop_opaque(x)
}

# nolint start: object_name_linter. The arguments' names are R's.
loop_sweep <- function(x, MARGIN, STATS, FUN = known("-")) {
  name <- if (is.character(FUN$value)) pin(FUN) else callee_for(FUN)$name
  operator_rule(operator_in(name))(x, call_definition(swept_values, x, MARGIN, STATS))
}

swept_values <- function(x, margin, values) {
  stopifnot(is.matrix(x), margin == 1 || margin == 2, length(values) == dim(x)[margin])
  rep(as.vector(values), each = if (margin == 1) 1L else nrow(x), length.out = length(x))
}

# MASS's, which R's eigen() serves.
defined_mvrnorm <- function(n = 1, mu, Sigma) {
  root <- loop_covariance_root(mu, Sigma)
  stopifnot(length(mu) == nrow(root))
  draws <- as.vector(mu) + root %*% t(matrix(rnorm(nrow(root) * n), n, nrow(root)))
  if (loop_flag(n == 1)) drop(draws) else loop_with_dimnames(t(draws))
}

# MASS gives the result `dimnames` even if it has no names.
loop_with_dimnames <- function(x) {
  x <- as_numbers(x)
  replace(x, "margins", list(list(NULL, margin_labels(x, 2))))
}

loop_covariance_root <- function(mu, Sigma) {
  # nolint end
  if (!is_known(Sigma)) refuse("its `Sigma` differs between iterations")
  root <- unless_noisy(derive(covariance_root, Sigma, loop_names(mu)))
  if (is.null(root)) fail_here() else root
}

covariance_root <- function(sigma, labels) {
  parts <- eigen(as_host(sigma), symmetric = TRUE)
  stopifnot(is.matrix(sigma), parts$values >= -1e-6 * abs(parts$values[1]))
  root <- parts$vectors * rep(sqrt(pmax(parts$values, 0)), each = nrow(sigma))
  `rownames<-`(root, if (is.null(labels)) rownames(sigma) else labels)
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

# For a value to which R gives more attributes, which only subscripts and joins drop.
loop_opaque <- function(x) {
  unit$has_attributes <- TRUE
  replace(as_numbers(x), "margins", list(unknown_labels))
}
