# lm(), and the least squares and leverages that glm() shares with it.

device_least_squares <- function(x, y, tol, check, .ctx) {
  if (!all(is.matrix(x), has_real_storage(x), has_real_storage(y), NROW(y) == NROW(x))) {
    return(NULL)
  }
  design <- reshape_to(doubles_in(x), new_shape(dim(x)), .ctx)
  sides <- reshape_to(doubles_in(y), new_shape(c(nrow(x), length(y) / nrow(x))), .ctx)
  if (!is_all_finite(sides) || !is_all_finite(design)) {
    return(decline(.ctx, "its data are not all finite"))
  }
  qr <- pivoted_qr(design, tol, .ctx)
  if (is.null(qr) || qr$rank == 0) {
    return(NULL)
  }
  effects <- reflect(qr, sides, TRUE, .ctx)
  residuals <- reflect(qr, effects * (counting(nrow(x)) > qr$rank), FALSE, .ctx)
  coefficients <- matrix(0, ncol(x), ncol(sides))
  coefficients[seq_len(qr$rank), ] <- solve_for(qr, effects, design, sides, .ctx)
  list(
    qr = placed_like(qr$qr, x),
    coefficients = if (ncol(sides) > 1) coefficients else c(coefficients),
    residuals = placed_like(residuals, y), effects = placed_like(effects, y), rank = qr$rank,
    pivot = qr$pivot, qraux = as_host(qr$qraux), tol = tol, pivoted = is.unsorted(qr$pivot)
  )
}

solve_for <- function(qr, effects, design, sides, .ctx) {
  kept <- seq_len(qr$rank)
  triangle <- as_host(qr$qr[kept, kept, drop = FALSE])
  triangle[lower.tri(triangle)] <- 0
  found <- backsolve(triangle, as_host(effects[kept, , drop = FALSE]))
  scaled <- sweep(triangle, 2, apply(abs(triangle), 2, max), "/")
  if (ncol(sides) > 1 || rcond(scaled, triangular = TRUE) > 1e-3) {
    return(found)
  }
  refined(found, triangle, design[, qr$pivot[kept], drop = FALSE], sides, .ctx)
}

# Each product of `a` and `b`, and its rounding error (Dekker 1971).
exact_products <- function(a, b) {
  halves <- lapply(list(a, b), function(x) {
    high <- 134217729 * x - (134217729 * x - x)
    list(high = high, low = x - high)
  })
  a_parts <- halves[[1]]
  b_parts <- halves[[2]]
  product <- a * b
  error <- (a_parts$high * b_parts$high - product) + a_parts$high * b_parts$low +
    a_parts$low * b_parts$high
  list(product, error + a_parts$low * b_parts$low)
}

# Where columns are nearly dependent, reflections lose digits, and how many depends on the order of
# their sums. One correction from exact products wins them back (Bjorck 1987).
refined <- function(coefficients, triangle, x, y, .ctx) {
  extents <- dim(x)
  terms <- exact_products(flatten(x, .ctx), down_columns(-c(coefficients), x, .ctx))
  all_terms <- concatenate(c(list(flatten(y, .ctx)), terms), FALSE, .ctx)
  residuals <- axis_sums(all_terms, c(extents[1], 2 * extents[2] + 1, 1), .ctx)
  terms <- exact_products(flatten(x, .ctx), residuals)
  slopes <- Reduce(`+`, lapply(terms, function(x) as_host(axis_sums(x, c(1, extents), .ctx))))
  step <- backsolve(triangle, backsolve(triangle, slopes, transpose = TRUE))
  # The error of the step grows with the square of the condition number.
  weights <- sqrt(colSums(triangle^2))
  is_small <- isTRUE(sum(abs(step) * weights) < 1e-3 * sum(abs(coefficients) * weights))
  if (is_small) coefficients + step else coefficients
}

device_influence <- function(qr, residuals, tol, .ctx) {
  rows <- nrow(qr$qr)
  qr$qr <- reshape_to(cpp_codes(qr$qr), new_shape(dim(qr$qr)), .ctx)
  if (!is_compact_qr(qr) || !is.double(residuals)) {
    return(NULL)
  }
  identity <- cpp_diagonal_matrix(TRUE, rows, qr$rank, new_shape(c(rows, qr$rank)), .ctx)
  hat <- axis_sums(reflect(qr, identity, FALSE, .ctx)^2, c(rows, qr$rank, 1), .ctx)
  hat <- in_memory(choose_by(hat >= 1 - tol, 1, hat, .ctx))
  squares <- reshape_to(cpp_codes(residuals), new_shape(c(rows, NCOL(residuals))), .ctx)^2
  totals <- down_columns(axis_sums(squares, c(1, dim(squares)), .ctx), squares, .ctx)
  variances <- (totals - squares / choose_by(hat < 1, 1 - hat, Inf, .ctx)) / (rows - qr$rank - 1)
  sigma <- sqrt(choose_by(variances < 0, NaN, variances, .ctx))
  list(hat = hat, sigma = reshape_to(sigma, new_shape(dim(squares)), .ctx), wt.res = residuals)
}

declare_routine("C_Cdqrls", "lm.fit", device_least_squares)
declare_routine("C_influence", "lm.influence", device_influence)

declare(
  c("glm", "lm"), "stats", topic = "Models",
  placed_code = code_rule("named", cost = if (name == "glm") 150 else 30)
)
declare(
  c("glm.fit", "lm.fit", "lm.wfit"), "stats",
  topic = "Models",
  placed_code = code_rule(cost = if (name == "glm.fit") 150 else 30, uploads = TRUE),
  data = c("x", "y", if (name == "lm.wfit") "w"), needs = "finite numbers, and a rank that is clear"
)

# What users ask of a fit. A fit that R made is on the host already, and stays there.
fit_methods <- list(
  anova = c("glm", "lm"), AIC = "default", BIC = "default", confint = c("default", "lm"),
  cooks.distance = c("glm", "lm"), deviance = "lm", fitted = "default", hatvalues = "lm",
  influence = c("glm", "lm"),
  logLik = c("glm", "lm"), napredict = "exclude", naresid = "exclude", nobs = c("glm", "lm"),
  predict = c("glm", "lm", "mlm"), residuals = c("glm", "lm"), rstandard = c("glm", "lm"),
  summary = c("glm", "lm", "mlm"), vcov = c("glm", "lm", "mlm"), weights = c("default", "glm")
)

fit_method_names <- function() {
  unlist(Map(paste, names(fit_methods), fit_methods, sep = "."), use.names = FALSE)
}

fit_arguments <- function(name) {
  formals <- names(formals(r_function(name)))
  c(formals[1], intersect(formals[-1], c("newdata", "x")))
}

declare(
  c(setdiff(names(fit_methods), c("napredict", "naresid", "summary")), "resid"), "stats",
  topic = "Models"
)
declare(c("napredict", "naresid"), "stats")
declare(
  fit_method_names(), "stats",
  placed_code = code_rule(if (startsWith(name, "predict")) "long" else "handles"),
  data = fit_arguments(name),
  generic = c(sub("[.][a-z]+$", "", name), if (startsWith(name, "residuals")) "resid")
)
declare(
  c("anova.glmlist", "anova.lmlist", "lm.influence", "weighted.residuals"), "stats",
  placed_code = code_rule("handles"), data = fit_arguments(name)
)
