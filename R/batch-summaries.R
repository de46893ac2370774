# The rules for totals, means, variances and running totals on batches.

batch_correlation <- function(x, y) {
  of_pair(x, y, function(moment, sizes) {
    squares <- list(moment(1, 1), moment(2, 2))
    assume(all(vapply(squares, function(x) all(x > 1e-290 & x < Inf), NA)))
    within_unit(moment(1, 2) / (sqrt(squares[[1]]) * sqrt(squares[[2]])), NULL)
  })
}

batch_covariance <- function(x, y) {
  of_pair(x, y, function(moment, sizes) moment(1, 2) / (sizes - 1))
}

# The Summary group takes all of its arguments together.
summary_rule <- function(name) {
  rule <- switch(name,
    all = batch_all, any = batch_any, max = batch_max, min = batch_min, prod = batch_product,
    range = batch_range, sum = batch_sum
  )
  function(..., na.rm = FALSE) {
    assume(is_flag(na.rm) && !"finite" %in% ...names())
    rule(if (...length() == 1) ..1 else batch_join(...), na.rm)
  }
}

# `neutral` stands in for the missing values that `na.rm` removes.
batch_totals <- function(x, kind, na.rm, neutral) {
  slice_totals(if (na.rm) replace_missing(x$values, neutral, NULL) else x$values, x$layout, kind)
}

present_counts <- function(x, na.rm) {
  if (na.rm) slice_totals(!is.na(x$values), x$layout) else slice_sizes(x$layout)
}

# Doubles that were computed from `x`, as integers if it has those and they fit.
in_type_of <- function(values, x) {
  if (is.double(x$values)) {
    return(in_precision_of(values, x$values, NULL))
  }
  fits <- !any(abs(values) > .Machine$integer.max, na.rm = TRUE)
  if (fits) as_type(values, "integer", NULL) else values
}

real_summary <- function(values, x) {
  summary_batch(in_precision_of(values, x$values, NULL), x)
}

batch_sum <- function(x, na.rm) {
  summary_batch(in_type_of(batch_totals(x, "sum", na.rm, 0L), x), x)
}

batch_product <- function(x, na.rm) {
  real_summary(batch_totals(x, "prod", na.rm, 1L), x)
}

# R warns of a slice with nothing in it.
batch_max <- function(x, na.rm, sign = 1L) {
  assume(all(present_counts(x, na.rm) > 0))
  values <- sign * x$values
  if (na.rm) values <- replace_missing(values, -Inf, NULL)
  summary_batch(in_type_of(sign * slice_totals(values, x$layout, "max"), x), x)
}

batch_min <- function(x, na.rm) {
  batch_max(x, na.rm, -1L)
}

batch_range <- function(x, na.rm) {
  batch_join(batch_min(x, na.rm), batch_max(x, na.rm))
}

# One pass finds the best of FALSE, NA and TRUE, in that order.
batch_any <- function(x, na.rm, sought = TRUE) {
  assume(!is.double(x$values))
  scores <- replace_missing(2L * ((x$values != 0) == sought), as.integer(!na.rm), NULL)
  best <- slice_totals(scores, x$layout, "max")
  summary_batch(choose_by(best == 1, NA, (best == 2) == sought, NULL), x)
}

batch_all <- function(x, na.rm) {
  batch_any(x, na.rm, sought = FALSE)
}

batch_any_missing <- function(x) {
  summary_batch(slice_totals(is.na(x$values), x$layout) > 0, x)
}

batch_mean <- function(x, trim = 0, na.rm = FALSE) {
  assume(identical(trim, 0) && is_flag(na.rm))
  real_summary(batch_totals(x, "sum", na.rm, 0L) / present_counts(x, na.rm), x)
}

# The deviations from the exact mean of each slice. Missing values stay missing.
batch_deviations <- function(x, na.rm, counts) {
  mean_of <- function(values) {
    slice_totals(if (na.rm) choose_by(is.na(x$values), 0L, values, NULL) else values, x$layout) /
      counts
  }
  from <- function(centres) x$values - spread(centres, x$layout)
  from(corrected_mean(mean_of(x$values), function(rough) mean_of(from(rough)), NULL))
}

# R gives NA, and not NaN, for a slice that has a missing value or fewer than two.
defined_where <- function(values, x, na.rm, counts) {
  is_defined <- gpu_fill(TRUE, length(values)) & counts >= 2
  if (!na.rm && anyNA(values)) is_defined <- is_defined & !batch_any_missing(x)$values
  choose_by(is_defined, values, NA, NULL)
}

batch_variance <- function(x, y = NULL, na.rm = FALSE) {
  assume(!x$is_array && is.null(y) && is_flag(na.rm))
  counts <- present_counts(x, na.rm)
  squares <- batch_deviations(x, na.rm, counts)^2
  if (na.rm) squares <- choose_by(is.na(x$values), 0L, squares, NULL)
  real_summary(defined_where(slice_totals(squares, x$layout) / (counts - 1), x, na.rm, counts), x)
}

batch_sd <- function(x, na.rm = FALSE) {
  variances <- batch_variance(new_batch(in_double(x$values, NULL), x$layout), NULL, na.rm)
  real_summary(sqrt(variances$values), x)
}

# moment(a, b) sums the products of two sides' deviations, and `finish` makes a result of those.
of_pair <- function(x, y, finish) {
  layout <- common_layout(list(x, y))
  pair <- lapply(list(x, y), function(side) {
    assume(fills(side, layout) && !(is_batch(side) && side$is_array))
    new_batch(as_operand(values_in(side, layout), NULL), layout)
  })
  deviations <- lapply(pair, batch_deviations, FALSE, slice_sizes(layout))
  moment <- function(a, b) slice_totals(deviations[[a]] * deviations[[b]], layout)
  values <- finish(moment, slice_sizes(layout))
  # R has its own answers, and warnings, for missing values and constants.
  assume(all(is.finite(values)))
  real_summary(values, pair[[1]])
}

batch_weighted_mean <- function(x, w) {
  assume(width_of(x) == width_of(w))
  products <- elementwise_rule("*", "none")(x, w)
  weights <- values_in(w, products$layout)
  exact <- in_double(values_in(x, products$layout), NULL) * in_double(weights, NULL)
  # A weight of zero leaves its value out, even a missing one.
  terms <- choose_by(replace_missing(weights == 0, FALSE, NULL), 0L, exact, NULL)
  total <- function(values) slice_totals(values, products$layout)
  real_summary(total(terms) / total(weights), products)
}

running_rule <- function(kind, sign = 1L) {
  force(kind)
  force(sign)
  function(x) {
    totals <- sign * slice_running(sign * x$values, x$layout, kind)
    values <- if (kind == "prod") in_precision_of(totals, x$values, NULL) else in_type_of(totals, x)
    # R warns where integers overflow.
    assume(kind == "prod" || is.double(values) == is.double(x$values))
    new_batch(values, in_sequence(x$layout), x$labels, x$tags)
  }
}
