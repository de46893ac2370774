# matrix(), array(), numeric() and the other makers of arrays. Each declines unless its result is
# long, or holds values that are resident already.

# NA unless `value` is one number that could be a length.
length_in <- function(value) {
  number <- if (is.numeric(value) && length(value) == 1) as_host(value)[[1]] else NA
  if (isTRUE(number >= 0 && number <= max_length)) trunc(as.double(number)) else NA
}

is_long <- function(length) {
  isTRUE(length >= min_length() && length <= max_length) && admits(length)
}

is_worth_making <- function(data, length) {
  !is.na(length) && is_numbers(data) && (is_resident(data) || is_long(length))
}

zeros_version <- function(mode) {
  zero <- vector(mode, 1)
  function(length = 0, ..., .ctx) {
    if (...length() == 0 && is_long(length_in(length))) gpu_fill(zero, length_in(length))
  }
}

device_array <- function(data = NA, dim = length(data), dimnames = NULL, ..., .ctx) {
  extents <- if (is.numeric(dim) && ...length() == 0) trunc(as_host(dim))
  refuse_long_extents(data, extents, .ctx)
  if (!are_extents(extents) || !is_worth_making(data, prod(extents))) {
    return(NULL)
  }
  result <- cpp_repeat(data, 1, prod(extents), new_shape(stats::setNames(extents, NULL)), .ctx)
  if (length(dimnames) > 0) result <- with_new_attribute(result, `dimnames<-`, dimnames, .ctx)
  result
}

are_extents <- function(extents) {
  length(extents) > 0 && isTRUE(all(extents >= 0 & extents <= .Machine$integer.max)) &&
    prod(extents) <= max_length
}

device_matrix <- function(data = NA, nrow, ncol, byrow = FALSE, dimnames = NULL, ..., .ctx) {
  extents <- matrix_extents(
    length(data), if (!missing(nrow)) length_in(nrow), if (!missing(ncol)) length_in(ncol)
  )
  refuse_long_extents(data, extents, .ctx)
  # R words the warning for data that do not fit.
  fits <- isTRUE(prod(extents) %% length(data) == 0 && prod(extents) > 0)
  if (!fits || ...length() > 0 || !is_flag(byrow)) {
    return(NULL)
  }
  if (!byrow) {
    return(device_array(data, extents, dimnames, .ctx = .ctx))
  }
  turned <- device_array(data, rev(extents), .ctx = .ctx)
  if (!is.null(turned)) device_array(device_t(turned, .ctx), extents, dimnames, .ctx = .ctx)
}

# R would say so too, but only after the download.
refuse_long_extents <- function(data, extents, .ctx) {
  if (is_gpu(data) && isTRUE(min(length(data), max(0, extents)) > .Machine$integer.max)) {
    abort("bad_argument", "data is too long", .ctx)
  }
}

matrix_extents <- function(length, rows, columns) {
  if (is.null(rows)) rows <- ceiling(length / c(columns, 1)[1])
  c(rows, if (is.null(columns)) ceiling(length / rows) else columns)
}

row_version <- function(axis) {
  force(axis)
  function(x, as.factor = FALSE, .ctx) {
    if (is_numbers(x) && is.matrix(x) && length(x) > 0 && isFALSE(as.factor)) {
      coordinates(dim(x), axis, .ctx)
    }
  }
}

coordinates <- function(dim, axis, .ctx) {
  each <- prod(dim[seq_len(axis - 1)])
  cpp_repeat(gpu_seq(dim[axis]), each, prod(dim), new_shape(dim), .ctx)
}

lower_tri_version <- function(strictly, with_diagonal) {
  force(strictly)
  force(with_diagonal)
  function(x, diag = FALSE, .ctx) {
    if (is_numbers(x) && length(x) > 0 && is_flag(diag)) {
      dim <- dim(device_as_matrix(x, .ctx = .ctx))
      (if (diag) with_diagonal else strictly)(coordinates(dim, 1, .ctx), coordinates(dim, 2, .ctx))
    }
  }
}

declare(
  c("double", "integer", "logical", "numeric"),
  topic = "Making arrays", version = zeros_version(name), when = "always", sized_by = "length",
  otherwise = "placing"
)
declare(
  c("array", "matrix"),
  topic = "Making arrays", version = if (name == "array") device_array else device_matrix,
  when = "always", otherwise = "placing", needs = "numbers that fill the extents evenly"
)
declare(
  c("col", "row"),
  topic = "Making arrays", version = row_version(1 + (name == "col")),
  needs = "a matrix that is not empty, and `as.factor = FALSE`"
)
declare("lower.tri", topic = "Making arrays", version = lower_tri_version(`>`, `>=`))
declare("upper.tri", topic = "Making arrays", version = lower_tri_version(`<`, `<=`))
