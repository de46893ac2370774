# which(), which.max() and which.min().

device_which <- function(x, arr.ind = FALSE, useNames = TRUE, .ctx) { # nolint: object_name_linter.
  if (!is_numbers(x) || !is.logical(x) || !are_flags(arr.ind, useNames)) {
    return(NULL)
  }
  found <- counting(length(x))[replace_missing(x, FALSE, .ctx)]
  if (arr.ind && is.array(x)) {
    return(array_subscripts(found, x, useNames, .ctx))
  }
  labels <- if (!is.null(names(x))) names(x)[as_host(found)]
  reshape_to(as_subscripts(found, length(x), .ctx), new_shape(names = labels), .ctx)
}

array_subscripts <- function(positions, x, named, .ctx) {
  steps <- cumprod(c(1, dim(x)))
  columns <- lapply(seq_along(dim(x)), function(axis) {
    as_type((positions - 1) %/% steps[axis] %% dim(x)[axis] + 1, "integer", .ctx)
  })
  labels <- if (named) dimnames(arrayInd(integer(), dim(x), dimnames(x), useNames = TRUE))
  if (named && !is.null(rownames(x))) labels[1] <- list(rownames(x)[as_host(columns[[1]])])
  shape <- new_shape(c(length(positions), length(columns)), labels)
  join(columns, rep(length(positions), length(columns)), 1, shape, .ctx)
}

which_max_version <- function(lowest) {
  force(lowest)
  function(x, .ctx) {
    if (is_real(x)) {
      found <- which_extreme(flatten(x, .ctx), NULL, FALSE, lowest, .ctx)
      if (is.na(found)) integer() else stats::setNames(found, names(x)[found])
    }
  }
}

declare("which", topic = "Order and search", version = device_which, needs = "logical values")
declare(
  c("which.max", "which.min"),
  topic = "Order and search", version = which_max_version(name == "which.min"),
  batch = extreme_rule(name == "which.min"), needs = "real numbers"
)
