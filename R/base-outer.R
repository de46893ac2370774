# outer() and kronecker().

# nolint start: object_name_linter. The arguments' names are R's.
device_outer <- function(X, Y, FUN = "*", ..., .ctx) {
  is_product <- identical(FUN, "*")
  if (!is_numbers(X) || !is_numbers(Y) || (is_product && ...length() > 0)) {
    return(NULL)
  }
  f <- function_named(FUN, .ctx)
  length <- as.double(length(X)) * length(Y)
  if (is.null(f) || length == 0) {
    return(NULL)
  }
  # R takes the plain product from BLAS, and so as doubles.
  result <- f(
    cpp_repeat(if (is_product) X * 1 else X, 1, length, new_shape(), .ctx),
    cpp_repeat(Y, length(X), length, new_shape(), .ctx), ...
  )
  as_if_called(.ctx, with_outer_shape(result, X, Y))
}

# Under gpu_run() the user's function must not see the class, nor run twice. So it runs after the
# attempt, which a version asks for by returning a function.
placed_outer <- function(X, Y, FUN = "*", ..., .ctx) {
  f <- if (is.function(FUN)) FUN else unmasked(function_named(FUN, .ctx))
  if (!is.null(record_of(unmasked(f))$topic) || !is_numbers(X) || !is_numbers(Y)) {
    return(device_outer(X, Y, FUN, ..., .ctx = .ctx))
  }
  if (!is.null(names(X)) || !is.null(names(Y))) {
    return(decline(.ctx, "its function would be given names"))
  }
  length <- as.double(length(X)) * length(Y)
  long <- cpp_without_class(list(
    X = cpp_repeat(X, 1, length, new_shape(), .ctx),
    Y = cpp_repeat(Y, length(X), length, new_shape(), .ctx), FUN = f
  ))
  function() {
    scope <- list2env(long, parent = .ctx$wrapper)
    with_outer_shape(evaluate_in_call(quote(FUN(X, Y, ...)), scope, .ctx$call), X, Y)
  }
}

# R's own code, which is outer() and aperm(). Under gpu_run() a user's function is left to R.
kronecker_version <- function() {
  masked <- r_code_version(".kronecker")
  function(X, Y, FUN = "*", make.dimnames = FALSE, ..., .ctx) {
    f <- if (identical(FUN, "*")) FUN else if (!is_attempt()) function_named(FUN, .ctx)
    if (is_numbers(X) && is_numbers(Y) && !is.null(f)) {
      masked(X = X, Y = Y, FUN = f, make.dimnames = make.dimnames, ..., .ctx = .ctx)
    }
  }
}
# nolint end

with_outer_shape <- function(result, x, y) {
  extents <- function(x) if (is.array(x)) dim(x) else length(x)
  labels <- function(x) if (is.array(x)) axis_labels(x) else if (!is.null(names(x))) list(names(x))
  padded <- function(x) if (is.null(labels(x))) vector("list", length(extents(x))) else labels(x)
  dim(result) <- c(extents(x), extents(y))
  if (!is.null(labels(x)) || !is.null(labels(y))) dimnames(result) <- c(padded(x), padded(y))
  result
}

declare(
  "outer",
  topic = "Making arrays", version = device_outer, placed = placed_outer, data = c("X", "Y"),
  needs = "numbers in `X` and `Y`, and neither of them empty"
)
declare("%o%", topic = "Making arrays", version = r_code_version(name))
declare(
  "kronecker",
  topic = "Making arrays", version = kronecker_version(), data = c("X", "Y"),
  needs = "dense arrays of numbers"
)
declare(
  "%x%",
  topic = "Making arrays", version = kronecker_version(), needs = "dense arrays of numbers"
)
