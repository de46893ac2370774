# embed(), toeplitz() and diffinv(), whose own code insists on a plain vector.

# A vector that is.vector() would pass but for its class, or with `or_matrix` a matrix; not empty.
is_series <- function(x, or_matrix) {
  shape <- if (or_matrix && is.matrix(x)) c("dim", "dimnames")
  others <- setdiff(names(attributes(x)), c("class", "gpu_precision", "names", shape))
  is_numbers(x) && length(x) > 0 && length(others) == 0 && length(oldClass(x)) <= 1 &&
    NROW(x) <= .Machine$integer.max
}

# NULL unless `value` is one whole number from 1 to `highest`.
whole_up_to <- function(value, highest) {
  count <- count_within(value, 1, highest)
  if (!is.null(count) && count == value[[1]]) count
}

device_embed <- function(x, dimension = 1, .ctx) {
  lags <- if (is_series(x, TRUE) && !(is.matrix(x) && is.complex(x))) {
    whole_up_to(dimension, min(NROW(x), .Machine$integer.max / NCOL(x)))
  }
  if (is.null(lags)) {
    return(NULL)
  }
  rows <- NROW(x) - lags + 1L
  layout <- even_layout(lags * NCOL(x), rows)
  # Each lag has a column for each of the series.
  column <- counting(layout$count) - 1
  offsets <- in_memory(column %% NCOL(x) * NROW(x) + lags - 1 - column %/% NCOL(x))
  values <- cpp_take(x, slice_places(layout) + spread(offsets, layout), .ctx)
  if (is.matrix(x) && !is.double(x)) values <- as_type(values, "double", .ctx)
  reshape_to(values, new_shape(c(rows, layout$count)), .ctx)
}

device_toeplitz <- function(x, .ctx) {
  if (is_series(x, FALSE)) {
    layout <- even_layout(length(x), length(x))
    values <- cpp_take(x, abs(slice_places(layout) - slice_owners(layout)) + 1, .ctx)
    reshape_to(values, new_shape(c(length(x), length(x))), .ctx)
  }
}

device_diffinv <- function(x, lag = 1, differences = 1, xi, ..., .ctx) {
  lag <- whole_up_to(lag, 2^24)
  differences <- whole_up_to(differences, 64)
  if (!all(is_series(x, TRUE), is_real(x), length(c(lag, differences)) == 2, ...length() == 0)) {
    return(NULL)
  }
  extents <- c(lag * differences, NCOL(x))
  xi <- if (missing(xi)) array(0, extents) else as_host(xi)
  if (all(is_numeric_array(xi), length(dim(xi)) %in% c(0, 2), c(NROW(xi), NCOL(xi)) == extents)) {
    columns <- as_type(in_double(as_operand(x, .ctx), .ctx), "double", .ctx)
    columns <- reshape_to(columns, new_shape(c(NROW(x), NCOL(x))), .ctx)
    sums <- integrated(columns, lag, array(as.double(xi), extents), .ctx)
    in_precision_of(if (is.matrix(x)) sums else flatten(sums, .ctx), x, .ctx)
  }
}

# The matrix whose first rows are `start`, and whose repeated differences are `x`.
integrated <- function(x, lag, start, .ctx) {
  if (nrow(start) > lag) x <- integrated(x, lag, diff(start, lag), .ctx)
  rows <- nrow(x) + lag
  steps <- ceiling(rows / lag)
  # Each column is padded to a whole number of lags, and is then that many interleaved sums.
  parts <- list(start[seq_len(lag), ], x, gpu_fill(0, (steps * lag - rows) * ncol(x)))
  terms <- join(parts, vapply(parts, length, 0), ncol(x), new_shape(c(lag, steps, ncol(x))), .ctx)
  in_runs <- cpp_permute(terms, c(2, 1, 3), new_shape(), .ctx)
  sums <- slice_running(in_runs, even_layout(lag * ncol(x), steps), "sum")
  sums <- reshape_to(sums, new_shape(c(steps, lag, ncol(x))), .ctx)
  padded <- cpp_permute(sums, c(2, 1, 3), new_shape(c(steps * lag, ncol(x))), .ctx)
  padded[seq_len(rows), , drop = FALSE]
}

declare(
  "embed", "stats",
  topic = "Making arrays", version = device_embed, hides_class = TRUE,
  needs = "a vector or a real matrix, and a whole `dimension`"
)
declare(
  "toeplitz", "stats",
  topic = "Making arrays", version = device_toeplitz, hides_class = TRUE, needs = "one vector"
)
declare(
  "diffinv", "stats",
  topic = "Statistics", version = device_diffinv, hides_class = TRUE,
  needs = "a real vector or matrix, and a whole `lag` and `differences`"
)
