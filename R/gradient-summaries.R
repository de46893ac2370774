# The derivatives of totals, extremes, variances and running totals.

# The elements of all the arguments, less any that `na.rm` removes.
counted_elements <- function(values, na.rm) {
  x <- if (length(values) == 1) values[[1]] else traced_unlist(values, use.names = FALSE)
  if (na.rm && anyNA(value_of(x))) flat(x)[!is.na(flat(value_of(x)))] else x
}

traced_sum <- function(..., na.rm = FALSE) {
  x <- counted_elements(list(...), na.rm)
  size <- length(x)
  linear_step(value_by_r("sum", list(x)), x, function(g) copied(g, size))
}

traced_mean <- function(x, trim = 0, na.rm = FALSE) {
  x <- counted_elements(list(x), na.rm)
  if (trim > 0 && length(x) > 0 && !anyNA(x)) {
    dropped <- min(floor(length(x) * trim), (length(x) - 1) %/% 2)
    x <- taken_at(traced_sort(flat(x)), places_after(dropped, length(x) - 2 * dropped))
  }
  size <- length(x)
  linear_step(value_by_r("mean", list(x)), x, function(g) copied(g / size, size))
}

# Elements that tie share the derivative equally.
extreme_derivative <- function(name) {
  force(name)
  function(..., na.rm = FALSE) {
    x <- counted_elements(list(...), na.rm)
    value <- value_by_r(name, list(x))
    linear_step(value, x, function(g) {
      is_best <- is_true(value_of(x) == value)
      chosen(is_best, g / sum(is_best), 0)
    })
  }
}

traced_range <- function(..., na.rm = FALSE, finite = FALSE) {
  x <- counted_elements(list(...), na.rm)
  if (finite) x <- x[is.finite(x)]
  c(min(x), max(x))
}

# The derivative of a product divides by each factor, so the first zeros are taken out, and applied
# by scale_from(product, place, zero). Beyond three, first and second derivatives are zero too.
past_zeros <- function(x, product_of, scale_from) {
  x <- flat(x)
  is_zero <- is_true(x == 0)
  if (!any(is_zero)) {
    return(product_of(x))
  }
  product <- product_of(chosen(is_zero, 1, x))
  for (place in as_host(utils::head(traceable("which")(is_zero), 3))) {
    product <- scale_from(product, place, x[place])
  }
  product
}

traced_prod <- function(..., na.rm = FALSE) {
  product_of <- function(x) {
    result <- traced(value_by_r("prod", list(x)), list(x), function(g, open) {
      list(strong_product(1 / open(x), g * open(result)))
    })
    result
  }
  past_zeros(counted_elements(list(...), na.rm), product_of, function(product, place, zero) {
    product * zero
  })
}

totals_from_end <- function(x) {
  rev(cumsum(rev(x)))
}

named_like <- function(result, x) {
  if (is.null(names(x))) result else in_shape(result, new_shape(names = names(x)))
}

traced_cumprod <- function(x) {
  product_of <- function(x) {
    result <- traced(value_by_r("cumprod", list(x)), list(x), function(g, open) {
      list(strong_ratio(totals_from_end(strong_product(g, open(result))), open(x)))
    })
    result
  }
  named_like(x = x, past_zeros(x, product_of, function(product, place, zero) {
    product * chosen(places_after(0, length(x)) >= place, zero, 1)
  }))
}

# The derivative goes to the latest element that has reached the extreme.
running_extreme_derivative <- function(name) {
  force(name)
  function(x) {
    value <- value_by_r(name, list(x))
    count <- length(x)
    linear_step(value, x, function(g) {
      is_best <- is_true(flat(value_of(x)) == flat(value))
      places <- cummax(chosen(is_best, places_after(0, count), 1))
      added_at(g, places, count)
    })
  }
}

traced_diff <- function(x, lag = 1L, differences = 1L) {
  diff(numeric(), lag, differences) # for R's errors
  if (lag * differences >= if (is.matrix(x)) nrow(x) else length(x)) {
    return(x[0])
  }
  if (length(dim(x)) > 2) x <- flat(x)
  for (turn in seq_len(differences)) {
    early <- seq_len(NROW(x) - lag)
    late <- seq.int(lag + 1, NROW(x))
    x <- if (is.matrix(x)) {
      x[late, , drop = FALSE] - x[early, , drop = FALSE]
    } else {
      x[late] - x[early]
    }
  }
  x
}

margin_derivative <- function(name) {
  force(name)
  function(x, na.rm = FALSE, dims = 1L) {
    value <- value_by_r(name, list(x, na.rm, dims))
    size <- length(x)
    terms <- size / max(length(value), 1)
    each <- if (startsWith(name, "row")) 1 else terms
    is_known <- if (na.rm && anyNA(x)) !is.na(flat(value_of(x)))
    if (!is.null(is_known)) {
      terms <- folded(is_known + 0, length(value), each)
      note_unused_values()
    }
    linear_step(value, x, function(g) {
      g <- copied(if (endsWith(name, "Means")) g / terms else g, size, each)
      if (is.null(is_known)) g else chosen(is_known, g, 0)
    })
  }
}

traced_rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE) {
  value <- moved_value("rowsum", list(x, group, reorder, na.rm = na.rm), 1L)
  groups <- if (!anyNA(group)) coded(group, NULL)
  if (is.null(groups) || anyDuplicated(rownames(value))) {
    refuse_derivative("its groups are missing, or print alike")
  }
  rows <- by_length(cpp_take(match(groups$levels, rownames(value)), groups$codes, NULL))
  linear_step(value, x, function(g) {
    g <- traceable("[")(as_extents(g, dim(value)), rows, TRUE)
    if (na.rm) chosen(is.na(flat(value_of(x))), 0, flat(g)) else g
  })
}

deviations_in_columns <- function(x) {
  if (is.matrix(x)) x - copied(traceable("colMeans")(x), length(x), nrow(x)) else flat(x) - mean(x)
}

# The deviations of both sides, as the two arguments of cov() would be taken.
paired_deviations <- function(x, y, na.rm, use, method) {
  if (!isTRUE(pmatch(method[1], "pearson") == 1)) refuse_derivative("ranks have no derivative")
  if (any(na.rm, use != "everything") && any(anyNA(x), anyNA(y))) {
    if (!all(is.null(y), !is.matrix(x), na.rm)) refuse_derivative("it leaves out missing cases")
    x <- counted_elements(list(x), TRUE)
  }
  left <- deviations_in_columns(x)
  right <- if (is.null(y)) left else deviations_in_columns(y)
  if (NROW(left) != NROW(right)) stop("incompatible dimensions")
  list(left, right)
}

cross_moments <- function(left, right) {
  is_table <- any(is.matrix(left), is.matrix(right))
  if (is_table) traceable("crossprod")(left, right) else sum(left * right)
}

traced_covariance <- function(x, y = NULL, na.rm = FALSE, use = "everything", method = "pearson") {
  sides <- paired_deviations(x, y, na.rm, use, method)
  cross_moments(sides[[1]], sides[[2]]) / (NROW(sides[[1]]) - 1)
}

traced_correlation <- function(x, y = NULL, use = "everything", method = "pearson") {
  sides <- paired_deviations(x, y, FALSE, use, method)
  norms_of <- function(side) sqrt(folded(flat(side)^2, NCOL(side), NROW(side)))
  left <- norms_of(sides[[1]])
  right <- if (is.null(y)) left else norms_of(sides[[2]])
  moments <- cross_moments(sides[[1]], sides[[2]])
  moments / left / copied(right, length(moments), length(left))
}
