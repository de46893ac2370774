# t(), aperm(), rev(), drop() and as.matrix().

as_column <- function(x, labels, .ctx) {
  if (length(x) > .Machine$integer.max) {
    abort_argument("x", x, "short enough to be a column, of at most 2^31 - 1", .ctx)
  }
  reshape_to(x, new_shape(c(length(x), 1), labels), .ctx)
}

device_as_matrix <- function(x, ..., .ctx) {
  if (inherits(x, "dist")) {
    return(distance_matrix(x, .ctx))
  }
  if (is.matrix(x)) x else as_column(x, if (!is.null(names(x))) list(names(x), NULL), .ctx)
}

device_drop <- function(x, .ctx) {
  # R's own drop() would make the names of a long column, in order to copy them.
  if (is_numbers(x) && is.matrix(x) && sum(dim(x) == 1) == 1) {
    shape <- new_shape(names = axis_labels(x)[[which(dim(x) != 1)]])
    with_attributes_of(reshape_to(x, shape, .ctx), x)
  } else if (is_numbers(x)) {
    with_new_attribute(x, function(x, value) drop(x), NULL, .ctx)
  }
}

device_t <- function(x, .ctx) {
  if (length(dim(x)) > 2) abort("bad_argument", "argument is not a matrix", .ctx)
  source <- x
  if (!is.matrix(x)) {
    labels <- if (is.array(x)) axis_labels(x) else list(names(x))
    source <- as_column(x, if (!is.null(names(x))) c(labels, list(NULL)), .ctx)
  }
  result <- cpp_permute(source, 2:1, new_shape(rev(dim(source)), rev(axis_labels(source))), .ctx)
  with_attributes_of(result, x)
}

device_aperm <- function(a, perm = NULL, resize = TRUE, ..., .ctx) {
  axes <- seq_along(dim(a))
  # R reads `perm` for us: in an empty array whose extents count up from zero, they name the axes.
  titles <- lapply(axis_labels(a), function(labels) NULL)
  model <- if (is.array(a)) array(0, axes - 1L, titles) else 0
  axes <- dim(as_if_called(.ctx, aperm(model, as_host(perm)))) + 1L
  shape <- if (check_flag(resize, "resize", .ctx)) {
    new_shape(dim(a)[axes], axis_labels(a)[axes])
  } else {
    new_shape(dim(a))
  }
  cpp_permute(a, axes, shape, .ctx)
}

device_rev <- function(x, .ctx) {
  if (length(x) == 0) x else pick(x, list(length(x):1), TRUE, .ctx) # nolint: seq_linter.
}

declare("aperm", topic = "Types and shapes", method = device_aperm)
declare("as.matrix", topic = "Types and shapes", method = device_as_matrix)
declare("drop", topic = "Types and shapes", version = device_drop)
declare("rev", topic = "Types and shapes", method = device_rev, batch = batch_reverse)
declare("t", topic = "Types and shapes", method = device_t)
