# t(), aperm(), rev(), drop() and as.matrix().

as_column <- function(x, labels, call) {
  if (length(x) > .Machine$integer.max) {
    abort_argument("x", x, "short enough to be a column, of at most 2^31 - 1", call)
  }
  reshape_to(x, new_shape(c(length(x), 1), labels), call)
}

device_as_matrix <- function(x, ..., call) {
  if (inherits(x, "dist")) {
    return(distance_matrix(x, call))
  }
  if (is.matrix(x)) x else as_column(x, if (!is.null(names(x))) list(names(x), NULL), call)
}

device_drop <- function(x, call) {
  if (is_numbers(x)) with_new_attribute(x, function(x, value) drop(x), NULL, call)
}

device_t <- function(x, call) {
  if (length(dim(x)) > 2) abort("bad_argument", "argument is not a matrix", call)
  source <- x
  if (!is.matrix(x)) {
    labels <- if (is.array(x)) dimnames(x) else list(names(x))
    source <- as_column(x, if (!is.null(names(x))) c(labels, list(NULL)), call)
  }
  result <- cpp_permute(source, 2:1, new_shape(rev(dim(source)), rev(dimnames(source))), call)
  with_attributes_of(result, x)
}

device_aperm <- function(a, perm = NULL, resize = TRUE, ..., call) {
  axes <- seq_along(dim(a))
  # R reads `perm` for us: in an empty array whose extents count up from zero, they name the axes.
  model <- if (is.array(a)) array(0, axes - 1L, lapply(dimnames(a), function(labels) NULL)) else 0
  axes <- dim(as_if_called(call, aperm(model, as_host(perm)))) + 1L
  shape <- if (check_flag(resize, "resize", call)) {
    new_shape(dim(a)[axes], dimnames(a)[axes])
  } else {
    new_shape(dim(a))
  }
  cpp_permute(a, axes, shape, call)
}

device_rev <- function(x, call) {
  if (length(x) == 0) x else pick(x, list(length(x):1), TRUE, call) # nolint: seq_linter.
}
