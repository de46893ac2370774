# cor(), cov() and var().

observation_uses <- c(
  "all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete"
)
correlation_methods <- c("pearson", "kendall", "spearman")

device_var <- function(x, y = NULL, na.rm = FALSE, use, call) {
  if (is_flag(na.rm)) {
    if (missing(use)) use <- if (na.rm) "na.or.complete" else "everything"
    associate(x, y, use, "pearson", FALSE, call)
  }
}

device_cov <- function(x, y = NULL, use = "everything", method = correlation_methods, call) {
  if (is.matrix(x) || !is.null(y)) associate(x, y, use, method, FALSE, call)
}

device_cor <- function(x, y = NULL, use = "everything", method = correlation_methods, call) {
  if (is.matrix(x) || !is.null(y)) associate(x, y, use, method, TRUE, call)
}

# Of two vectors the result is a plain number.
associate <- function(x, y, use, method, standardise, call) {
  method <- as_if_called(call, match.arg(method, correlation_methods))
  use <- observation_uses[pmatch(use, observation_uses)][1]
  given <- c(list(x), if (!is.null(y)) list(y))
  sides <- lapply(given, matrix_operand, call, is_real)
  if (method == "kendall" || is.na(use) || !have_same_rows(sides)) {
    return(NULL)
  }
  result <- association_of(sides, use, method == "spearman", standardise, call)
  # Of NULL, the first element is NULL.
  if (is.null(result) || !any(vapply(given, is.matrix, NA))) {
    return(result[[1]])
  }
  ends <- sides[c(1, length(sides))]
  labels <- labels_if_any(colnames(ends[[1]]), colnames(ends[[2]]))
  if (stays_single(given)) result <- cpp_as_gpu(result, "single", call)
  reshape_to(result, new_shape(vapply(ends, ncol, 0), labels), call)
}

# NULL leaves to R the cases that it refuses, and those with too few rows to be worth a kernel.
association_of <- function(sides, use, by_ranks, standardise, call) {
  has_missing <- use != "everything" && any(vapply(sides, anyNA, NA))
  if (use == "pairwise.complete.obs" && (has_missing || by_ranks)) {
    return(pairwise_association(sides, by_ranks, has_missing, standardise, call))
  }
  if (has_missing) sides <- complete_rows(sides, call)
  if (nrow(sides[[1]]) >= 2 && !(has_missing && use == "all.obs")) {
    whole_association(if (by_ranks) lapply(sides, column_ranks, call) else sides, standardise, call)
  }
}

complete_rows <- function(sides, call) {
  is_complete <- is_complete_row(sides, call)
  lapply(sides, function(x) x[is_complete, , drop = FALSE])
}

column_ranks <- function(x, call) {
  values <- flatten(x, call)
  ranks <- slice_ranks(values, even_layout(ncol(x), nrow(x)), "average")
  reshape_to(choose_by(is.na(values), NA, ranks, call), new_shape(dim(x)), call)
}

centred <- function(x, na.rm, call) {
  x <- reshape_to(x, new_shape(dim(x)), call)
  means <- if (ncol(x) == 1) cpp_sum(x, na.rm, TRUE, call) else exact_column_means(x, na.rm, call)
  x - down_columns(in_precision_of(means, x, call), x, call)
}

# With one column on either side, a fused sum reads the data once and stores nothing.
cross_products <- function(a, b, call) {
  if (is.null(b) && ncol(a) == 1) b <- a
  if (is.null(b) || (ncol(a) > 1 && ncol(b) > 1)) {
    return(flatten(multiply("crossprod", a, b, call), call))
  }
  axis_sums(flatten(a, call) * flatten(b, call), c(1, nrow(a), ncol(a) * ncol(b)), call)
}

# Combines a value for each column of the first side with one for each of the last.
each_pair <- function(values, f, call) {
  first <- values[[1]]
  last <- values[[length(values)]]
  f(first, device_rep(last, each = length(first), call = call))
}

column_sums <- function(x, call) {
  axis_sums(x, c(1, dim(x)), call)
}

column_lengths <- function(x, call) {
  sqrt(column_sums(x^2, call))
}

# R's long double has room for any product. Scaling by a power of two makes room, and is exact.
near_unit_size <- function(x, call) {
  largest <- cpp_reduce_axis(abs(x), c(1, dim(x)), TRUE, call)
  exponent <- choose_by(largest > 0 & is.finite(largest), floor(log2(largest)), 0, call)
  x / down_columns(in_precision_of(gpu_eval(2^exponent), x, call), x, call)
}

whole_association <- function(sides, standardise, call) {
  deviations <- lapply(sides, centred, FALSE, call)
  if (standardise) deviations <- lapply(deviations, near_unit_size, call)
  result <- cross_products(deviations[[1]], if (length(sides) == 2) deviations[[2]], call)
  has_gap <- if (anyNA(result)) {
    each_pair(lapply(sides, function(x) column_sums(is.na(x), call) > 0), `|`, call)
  }
  result <- if (standardise) {
    standardised(result, each_pair(lapply(deviations, column_lengths, call), `*`, call), call)
  } else {
    result / (nrow(sides[[1]]) - 1)
  }
  if (!is.null(has_gap)) result <- choose_by(has_gap, NA, result, call)
  if (standardise && length(sides) == 1) with_unit_diagonal(result, call) else result
}

standardised <- function(products, spreads, call) {
  is_constant <- replace_missing(spreads == 0, FALSE, call)
  if (any(is_constant)) warn("the standard deviation is zero", call)
  choose_by(is_constant, NA, within_unit(products / spreads, call), call)
}

within_unit <- function(x, call) {
  compute("pmin", FALSE, compute("pmax", FALSE, x, -1, call = call), 1, call = call)
}

with_unit_diagonal <- function(x, call) {
  choose_by(cpp_positions(length(x), call) %% (sqrt(length(x)) + 1) == 0, 1, x, call)
}

# Ranks would have to be found anew for each pair of columns.
pairwise_association <- function(sides, by_ranks, has_missing, standardise, call) {
  is_one_pair <- length(sides) == 2 && all(vapply(sides, ncol, 0) == 1)
  if (by_ranks && !standardise) {
    NULL
  } else if (is_one_pair || !has_missing) {
    association_of(sides, "na.or.complete", by_ranks, standardise, call)
  } else if (!by_ranks && !any(vapply(sides, function(x) any(is.infinite(x)), NA))) {
    pairwise_moments(sides[c(1, length(sides))], standardise, call)
  }
}

# Each pair's sums are products with the marks of what is present. Centring first keeps them from
# cancelling.
pairwise_moments <- function(sides, standardise, call) {
  as_doubles <- function(values, x) reshape_to(as_type(values, "double", call), shape_of(x), call)
  marks <- lapply(sides, function(x) as_doubles(!is.na(x), x))
  values <- lapply(sides, function(x) {
    deviations <- as_doubles(replace_missing(centred(x, TRUE, call), 0, call), x)
    if (standardise) near_unit_size(deviations, call) else deviations
  })
  counts <- cross_products(marks[[1]], marks[[2]], call)
  left <- cross_products(values[[1]], marks[[2]], call)
  right <- cross_products(marks[[1]], values[[2]], call)
  products <- cross_products(values[[1]], values[[2]], call) - left * right / counts
  if (!standardise) {
    return(choose_by(counts < 2, NA, products / (counts - 1), call))
  }
  spread_of <- function(squares, sums) {
    variation <- squares - sums^2 / counts
    sqrt(choose_by(variation > 1e-14 * squares, variation, 0, call))
  }
  spreads <- spread_of(cross_products(values[[1]]^2, marks[[2]], call), left) *
    spread_of(cross_products(marks[[1]], values[[2]]^2, call), right)
  defined <- function(values) choose_by(counts < 2, NA, values, call)
  defined(standardised(products, defined(spreads), call))
}
