# The device versions of matrix(), rnorm() and others that make arrays. A creator declines unless
# its result is long, or holds values that are resident already.

creator_versions <- function() {
  draws <- paste0("r", c(
    "beta", "binom", "cauchy", "chisq", "exp", "gamma", "geom", "lnorm", "logis", "nbinom", "norm",
    "pois", "t", "unif", "weibull"
  ))
  c(
    sapply(c("double", "integer", "logical", "numeric"), zeros_version),
    list(
      array = device_array, matrix = device_matrix, rep = placing_rep, rep.int = placing_rep_int,
      rep_len = placing_rep_len, sample = device_sample, sample.int = device_sample_int,
      seq = device_seq
    ),
    sapply(draws, draw_version)
  )
}

# NA unless `value` is one number that could be a length.
length_in <- function(value) {
  number <- if (is.numeric(value) && length(value) == 1) as_host(value)[[1]] else NA
  if (isTRUE(number >= 0 && number <= max_length)) trunc(as.double(number)) else NA
}

is_long <- function(length) {
  isTRUE(length >= min_length() && length <= max_length)
}

is_worth_making <- function(data, length) {
  !is.na(length) && is_numbers(data) && (is_gpu_value(data) || is_long(length))
}

zeros_version <- function(mode) {
  zero <- vector(mode, 1)
  function(length = 0, ..., call) {
    if (...length() == 0 && is_long(length_in(length))) gpu_fill(zero, length_in(length))
  }
}

device_array <- function(data = NA, dim = length(data), dimnames = NULL, ..., call) {
  extents <- if (is.numeric(dim) && ...length() == 0) trunc(as_host(dim))
  if (!are_extents(extents) || !is_worth_making(data, prod(extents))) {
    return(NULL)
  }
  result <- cpp_repeat(data, 1, prod(extents), new_shape(stats::setNames(extents, NULL)), call)
  if (length(dimnames) > 0) result <- with_new_attribute(result, `dimnames<-`, dimnames, call)
  result
}

are_extents <- function(extents) {
  length(extents) > 0 && isTRUE(all(extents >= 0 & extents <= .Machine$integer.max)) &&
    prod(extents) <= max_length
}

device_matrix <- function(data = NA, nrow, ncol, byrow = FALSE, dimnames = NULL, ..., call) {
  extents <- matrix_extents(
    length(data), if (!missing(nrow)) length_in(nrow), if (!missing(ncol)) length_in(ncol)
  )
  # R words the warning for data that do not fit.
  fits <- isTRUE(prod(extents) %% length(data) == 0 && prod(extents) > 0)
  if (!fits || ...length() > 0 || !is_flag(byrow)) {
    return(NULL)
  }
  if (!byrow) {
    return(device_array(data, extents, dimnames, call = call))
  }
  turned <- device_array(data, rev(extents), call = call)
  if (!is.null(turned)) device_array(device_t(turned, call), extents, dimnames, call = call)
}

matrix_extents <- function(length, rows, columns) {
  if (is.null(rows)) rows <- ceiling(length / c(columns, 1)[1])
  c(rows, if (is.null(columns)) ceiling(length / rows) else columns)
}

row_version <- function(axis) {
  force(axis)
  function(x, as.factor = FALSE, call) {
    if (is_numbers(x) && is.matrix(x) && length(x) > 0 && isFALSE(as.factor)) {
      coordinates(dim(x), axis, call)
    }
  }
}

coordinates <- function(dim, axis, call) {
  each <- prod(dim[seq_len(axis - 1)])
  cpp_repeat(gpu_seq(dim[axis]), each, prod(dim), new_shape(dim), call)
}

lower_tri_version <- function(strictly, with_diagonal) {
  force(strictly)
  force(with_diagonal)
  function(x, diag = FALSE, call) {
    if (is_numbers(x) && length(x) > 0 && is_flag(diag)) {
      dim <- dim(device_as_matrix(x, call = call))
      (if (diag) with_diagonal else strictly)(coordinates(dim, 1, call), coordinates(dim, 2, call))
    }
  }
}
