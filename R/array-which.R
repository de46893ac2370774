#' The first extreme in each of many runs
#'
#' Cuts `x` into runs of `size` elements, and finds in each what [which.max()] or [which.min()]
#' would. It reads the data once, whatever the size, and fuses with the expression that gives `x`.
#'
#' @param x A [gpu_array], or a plain numeric or logical vector or array. It may be complex if `abs`
#'   is `TRUE`.
#' @param size The number of elements in a run, which must divide `length(x)`. By default each
#'   column of a matrix is a run, and so is all of anything else.
#' @param abs Whether to rank by [abs()], as BLAS's `idamax` does.
#' @return For each run, the index within it of its first extreme. Missing values are skipped, and
#'   a run with nothing else gives `NA`. The indices are integers unless `size` is too large for
#'   that, and have no names.
#'
#'   The result is a `gpu_array` if `x` is one and has a `size` or is a matrix; otherwise plain.
#' @export
#' @examples
#' x <- as_gpu(c(3, -7, 3, NA, 1, 2))
#' gpu_which_max(x)
#' gpu_which_max(x, size = 3)
#' gpu_which_max(x, size = 3, abs = TRUE)
#' gpu_which_min(as_gpu(state.x77))
gpu_which_max <- function(x, size = NULL, abs = FALSE) {
  if (missing(x)) abort_missing("x", sys.call())
  which_extreme(x, size, abs, FALSE, sys.call())
}

#' @rdname gpu_which_max
#' @export
gpu_which_min <- function(x, size = NULL, abs = FALSE) {
  if (missing(x)) abort_missing("x", sys.call())
  which_extreme(x, size, abs, TRUE, sys.call())
}

which_extreme <- function(x, size, by_magnitude, lowest, .ctx) {
  if (!identical(by_magnitude, FALSE)) by_magnitude <- check_flag(by_magnitude, "abs", .ctx)
  found <- .Call(`_gpuvec_cpp_which_extreme`, x, size, by_magnitude, lowest, .ctx)
  if (is_resident(x) && (!is.null(size) || is.matrix(x))) found else cpp_as_host(found, .ctx)
}
