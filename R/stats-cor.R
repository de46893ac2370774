# cor(), cov(), var() and cov2cor().

observation_uses <- c(
  "all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete"
)
correlation_methods <- c("pearson", "kendall", "spearman")

device_var <- function(x, y = NULL, na.rm = FALSE, use, .ctx) {
  if (is_flag(na.rm)) {
    if (missing(use)) use <- if (na.rm) "na.or.complete" else "everything"
    associate(x, y, use, "pearson", FALSE, .ctx)
  }
}

device_cov <- function(x, y = NULL, use = "everything", method = correlation_methods, .ctx) {
  if (is.matrix(x) || !is.null(y)) associate(x, y, use, method, FALSE, .ctx)
}

device_cor <- function(x, y = NULL, use = "everything", method = correlation_methods, .ctx) {
  if (is.matrix(x) || !is.null(y)) associate(x, y, use, method, TRUE, .ctx)
}

# The correlation or covariance of `x` and `y`. For two vectors it is a plain number.
associate <- function(x, y, use, method, standardise, .ctx) {
  method <- as_if_called(.ctx, match.arg(method, correlation_methods))
  use <- observation_uses[pmatch(use, observation_uses)][1]
  given <- c(list(x), if (!is.null(y)) list(y))
  sides <- lapply(given, matrix_operand, .ctx, is_real)
  if (method == "kendall") {
    return(decline(.ctx, "Kendall's method has no device version"))
  }
  if (any(is.na(use), !have_same_rows(sides))) {
    return(NULL)
  }
  result <- association_of(sides, use, method == "spearman", standardise, .ctx)
  # A NULL result stays NULL, as that is its first element.
  if (is.null(result) || !any(vapply(given, is.matrix, NA))) {
    return(result[[1]])
  }
  ends <- sides[c(1, length(sides))]
  labels <- labels_if_any(colnames(ends[[1]]), colnames(ends[[2]]))
  if (cpp_stays_single(given)) result <- cpp_as_gpu(result, "single", .ctx)
  reshape_to(result, new_shape(vapply(ends, ncol, 0), labels), .ctx)
}

# NULL leaves to R the cases that it refuses, and those with too few rows to be worth a kernel.
association_of <- function(sides, use, by_ranks, standardise, .ctx, sets_diagonal = TRUE) {
  has_missing <- use != "everything" && any(vapply(sides, anyNA, NA))
  if (use == "pairwise.complete.obs" && any(has_missing, by_ranks, standardise)) {
    return(pairwise_association(sides, by_ranks, has_missing, standardise, .ctx))
  }
  if (has_missing) sides <- complete_rows(sides, .ctx)
  if (any(nrow(sides[[1]]) < 2, has_missing & use == "all.obs")) {
    return(NULL)
  }
  if (by_ranks) sides <- lapply(sides, column_ranks, .ctx)
  if (all(standardise, length(sides) == 1)) {
    own_correlations(sides, sets_diagonal, .ctx)
  } else {
    whole_association(sides, standardise, .ctx)
  }
}

complete_rows <- function(sides, .ctx) {
  is_complete <- is_complete_row(sides, .ctx)
  lapply(sides, function(x) x[is_complete, , drop = FALSE])
}

column_ranks <- function(x, .ctx) {
  values <- flatten(x, .ctx)
  ranks <- slice_ranks(values, even_layout(ncol(x), nrow(x)), "average")
  reshape_to(choose_by(is.na(values), NA, ranks, .ctx), new_shape(dim(x)), .ctx)
}

centred <- function(x, na.rm, .ctx) {
  x <- in_double(reshape_to(x, new_shape(dim(x)), .ctx), .ctx)
  means <- if (ncol(x) == 1) cpp_sum(x, na.rm, TRUE, .ctx) else exact_column_means(x, na.rm, .ctx)
  x - down_columns(means, x, .ctx)
}

# With one column on either side, a fused sum reads the data once and stores nothing.
cross_products <- function(a, b, .ctx) {
  if (is.null(b) && ncol(a) == 1) b <- a
  if (is.null(b) || (ncol(a) > 1 && ncol(b) > 1)) {
    return(flatten(multiply("crossprod", a, b, .ctx), .ctx))
  }
  axis_sums(flatten(a, .ctx) * flatten(b, .ctx), c(1, nrow(a), ncol(a) * ncol(b)), .ctx)
}

# Combines a value for each column of the first side with one for each of the last.
each_pair <- function(values, f, .ctx) {
  first <- values[[1]]
  last <- values[[length(values)]]
  f(first, device_rep(last, each = length(first), .ctx = .ctx))
}

column_sums <- function(x, .ctx) {
  axis_sums(x, c(1, dim(x)), .ctx)
}

column_lengths <- function(x, .ctx) {
  sqrt(column_sums(x^2, .ctx))
}

# R's long double has room for any product. Scaling by a power of two makes room, and is exact.
column_units <- function(x, .ctx) {
  largest <- cpp_reduce_axis(abs(x), c(1, dim(x)), "max", .ctx)
  in_memory(2^choose_by(largest > 0 & is.finite(largest), floor(log2(largest)), 0, .ctx))
}

near_unit_size <- function(x, .ctx, units = column_units(x, .ctx)) {
  x / down_columns(units, x, .ctx)
}

# Two matrices of singles are multiplied in that precision, which is faster.
products_of_sides <- function(values, as_singles, .ctx) {
  if (as_singles) values <- lapply(values, cpp_as_gpu, "single", .ctx)
  in_double(cross_products(values[[1]], if (length(values) == 2) values[[2]], .ctx), .ctx)
}

covariances <- function(deviations, as_singles, .ctx) {
  degrees <- nrow(deviations[[1]]) - 1
  products <- products_of_sides(deviations, as_singles, .ctx)
  if (is_all_finite(products)) {
    return(products / degrees)
  }
  units <- lapply(deviations, column_units, .ctx)
  scaled <- Map(function(x, own) near_unit_size(x, .ctx, own), deviations, units)
  shares <- products_of_sides(scaled, as_singles, .ctx) / degrees
  each_pair(units, function(first, last) shares * first * last, .ctx)
}

correlations <- function(deviations, as_singles, .ctx) {
  scaled <- lapply(deviations, near_unit_size, .ctx)
  products <- products_of_sides(scaled, as_singles, .ctx)
  standardised(products, each_pair(lapply(scaled, column_lengths, .ctx), `*`, .ctx), .ctx)
}

whole_association <- function(sides, standardise, .ctx) {
  as_singles <- cpp_stays_single(sides) && all(vapply(sides, ncol, 0) > 1)
  associations <- if (standardise) correlations else covariances
  result <- associations(lapply(sides, centred, FALSE, .ctx), as_singles, .ctx)
  if (anyNA(result)) {
    gaps <- lapply(sides, function(x) column_sums(is.na(x), .ctx) > 0)
    result <- choose_by(each_pair(gaps, `|`, .ctx), NA, result, .ctx)
  }
  result
}

standardised <- function(products, spreads, .ctx) {
  is_constant <- replace_missing(spreads == 0, FALSE, .ctx)
  if (any(is_constant)) warn("the standard deviation is zero", .ctx)
  choose_by(is_constant, NA, within_unit(products / spreads, .ctx), .ctx)
}

within_unit <- function(x, .ctx) {
  compute("pmin", FALSE, compute("pmax", FALSE, x, -1, .ctx = .ctx), 1, .ctx = .ctx)
}

# Where R sets the diagonal, it does not look at a lone column, and so cannot warn of it.
own_correlations <- function(sides, sets_diagonal, .ctx) {
  order <- ncol(sides[[1]])
  x <- if (order == 1 && sets_diagonal) gpu_fill(1, 1) else whole_association(sides, TRUE, .ctx)
  on_diagonal <- cpp_positions(length(x), .ctx) %% (order + 1) == 0
  choose_by(if (sets_diagonal) on_diagonal else on_diagonal & !is.na(x), 1, x, .ctx)
}

# Ranks would have to be found anew for each pair of columns.
pairwise_association <- function(sides, by_ranks, has_missing, standardise, .ctx) {
  is_one_pair <- length(sides) == 2 && all(vapply(sides, ncol, 0) == 1)
  if (by_ranks && !standardise) {
    NULL
  } else if (is_one_pair || !has_missing) {
    # Here R treats the diagonal as it does any pair, so a constant column has NA there.
    association_of(sides, "na.or.complete", by_ranks, standardise, .ctx, FALSE)
  } else if (!by_ranks && !any(vapply(sides, function(x) any(is.infinite(x)), NA))) {
    pairwise_moments(sides[c(1, length(sides))], standardise, .ctx)
  }
}

# Each pair's sums are products with the marks of what is present. Centring first keeps them from
# cancelling.
pairwise_moments <- function(sides, standardise, .ctx) {
  as_doubles <- function(values, x) reshape_to(as_type(values, "double", .ctx), shape_of(x), .ctx)
  marks <- lapply(sides, function(x) as_doubles(!is.na(x), x))
  values <- lapply(sides, function(x) {
    deviations <- as_doubles(replace_missing(centred(x, TRUE, .ctx), 0, .ctx), x)
    if (standardise) near_unit_size(deviations, .ctx) else deviations
  })
  counts <- cross_products(marks[[1]], marks[[2]], .ctx)
  left <- cross_products(values[[1]], marks[[2]], .ctx)
  right <- cross_products(marks[[1]], values[[2]], .ctx)
  products <- cross_products(values[[1]], values[[2]], .ctx) - left * right / counts
  if (!standardise) {
    return(choose_by(counts < 2, NA, products / (counts - 1), .ctx))
  }
  spread_of <- function(squares, sums) {
    variation <- squares - sums^2 / counts
    sqrt(choose_by(variation > 1e-14 * squares, variation, 0, .ctx))
  }
  spreads <- spread_of(cross_products(values[[1]]^2, marks[[2]], .ctx), left) *
    spread_of(cross_products(marks[[1]], values[[2]]^2, .ctx), right)
  defined <- function(values) choose_by(counts < 2, NA, values, .ctx)
  defined(standardised(products, defined(spreads), .ctx))
}

declare(
  c("cor", "cov"), "stats",
  topic = "Statistics", version = if (name == "cor") device_cor else device_cov, first = "y",
  batch = if (name == "cor") batch_correlation else batch_covariance,
  needs = paste(
    "real numbers in two or more complete rows, and Pearson's method or else Spearman's",
    "without pairwise deletion"
  )
)
declare(
  "var", "stats",
  topic = "Statistics", version = device_var, batch = batch_variance,
  needs = "real numbers in two or more complete rows"
)
declare(
  c("cov.wt", "mahalanobis", "sd"), "stats",
  topic = "Statistics", version = r_code_version(name, "stats"), batch = if (name == "sd") batch_sd
)
declare(
  "weighted.mean", "stats",
  topic = "Statistics", version = in_double_steps(r_code_version("weighted.mean.default", "stats")),
  batch = batch_weighted_mean
)
declare(
  "cov2cor", "stats",
  topic = "Statistics", version = r_code_version(name, "stats")
)
