# unique(), duplicated() and anyDuplicated().

# To match(), every complex number with an NA in it is the same.
as_matched <- function(x) {
  if (is.complex(x)) x[is_marked_na(Re(x)) | is_marked_na(Im(x))] <- NA
  x
}

is_marked_na <- function(x) {
  is.na(x) & !is.nan(x)
}

is_same_as <- function(x, value) {
  if (is.complex(x)) {
    is_same_as(Re(x), Re(value)) & is_same_as(Im(x), Im(value))
  } else if (is.na(value)) {
    is.na(x) & is.nan(x) == is.nan(value)
  } else {
    !is.na(x) & x == value
  }
}

duplicated_elements <- function(x, incomparables, from_last, shape, .ctx) {
  values <- as_matched(flatten(x, .ctx))
  found <- cpp_duplicated(values, 1, from_last, new_shape(), .ctx)
  if (!isFALSE(incomparables)) {
    spared <- as_matched(as_if_called(.ctx, as.vector(as_host(incomparables), typeof(x))))
    for (value in unique(spared)) found <- found & !is_same_as(values, value)
  }
  reshape_to(found, shape, .ctx)
}

# Of an array, R compares the slices along `margin`, unless each is a single element.
duplicated_slices <- function(x, margin, from_last, .ctx) {
  axes <- seq_along(dim(x))
  allowed <- if (length(margin) == 1) c(0, axes) else axes
  if (!is.numeric(margin) || !all(margin %in% allowed) || anyDuplicated(margin)) {
    abort_argument("MARGIN", margin, sprintf("one or more of the axes 1 to %d", max(axes)), .ctx)
  }
  size <- prod(dim(x)[-margin])
  if (size <= 1) {
    return(duplicated_elements(x, FALSE, from_last, new_shape(dim(x), dimnames(x)), .ctx))
  }
  rows <- cpp_permute(x, c(margin, axes[-margin]), new_shape(), .ctx)
  cpp_duplicated(rows, size, from_last, new_shape(dim(x)[margin], dimnames(x)[margin]), .ctx)
}

# nolint start: object_name_linter. The arguments' names are R's.
device_duplicated <- function(x, incomparables = FALSE, ..., .ctx) {
  from_last <- function(fromLast) check_flag(fromLast, "fromLast", .ctx)
  of_vector <- function(fromLast = FALSE, ...) {
    duplicated_elements(x, incomparables, from_last(fromLast), new_shape(), .ctx)
  }
  of_array <- function(MARGIN = 1, fromLast = FALSE, ...) {
    if (!isFALSE(incomparables)) abort_argument("incomparables", incomparables, "FALSE", .ctx)
    duplicated_slices(x, as_host(MARGIN), from_last(fromLast), .ctx)
  }
  if (is.array(x)) of_array(...) else of_vector(...)
}

device_unique <- function(x, incomparables = FALSE, ..., .ctx) {
  first <- !flatten(device_duplicated(x, incomparables, ..., .ctx = .ctx), .ctx)
  if (!is.array(x)) {
    return(flatten(x, .ctx)[first])
  }
  margin <- (function(MARGIN = 1, ...) MARGIN)(...)
  subscripts <- rep(list(substitute()), length(dim(x)))
  subscripts[[check_number(margin, "MARGIN", .ctx, "one axis", lowest = 1)]] <- first
  pick(x, subscripts, FALSE, .ctx)
}

device_any_duplicated <- function(x, incomparables = FALSE, ..., .ctx) {
  marks <- flatten(device_duplicated(x, incomparables, ..., .ctx = .ctx), .ctx)
  of_vector <- function(fromLast = FALSE, ...) fromLast
  of_array <- function(MARGIN = 1, fromLast = FALSE, ...) fromLast
  if (!any(marks)) {
    0L
  } else if (check_flag(if (is.array(x)) of_array(...) else of_vector(...), "fromLast", .ctx)) {
    length(marks) - gpu_which_max(rev(marks)) + 1L
  } else {
    gpu_which_max(marks)
  }
}
# nolint end

declare("anyDuplicated", topic = "Order and search", method = device_any_duplicated)
declare("duplicated", topic = "Order and search", method = device_duplicated)
declare("unique", topic = "Order and search", method = device_unique)
