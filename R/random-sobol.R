#' Sobol's quasi-random points
#'
#' Points that fill the unit cube more evenly than random ones, so that the mean of a smooth
#' function over them converges faster. They are most even when `n` is a power of two, and `skip` a
#' multiple of it.
#'
#' The points are cuRAND's 64-bit sequence, with Joe and Kuo's direction numbers. It starts at the
#' origin, and cuRAND adds 2^-54 before rounding, so no coordinate is 0 or 1. Without cuRAND, this
#' function raises `gpuvec_unsupported`.
#'
#' Scrambling is Owen's nested uniform scramble of 52 binary digits. It keeps the evenness and makes
#' each point uniform, so a mean is unbiased, and the spread over several scrambles measures its
#' error. Its key comes from R's generator: to continue one scrambled sequence with `skip`, set the
#' same seed again.
#'
#' @param n The number of points, up to 2^31 - 1.
#' @param dim The number of dimensions, from 1 to 20,000.
#' @param scramble Whether to scramble the points.
#' @param skip How many points to leave out at the start. With `n` it may reach 2^52.
#' @return A [gpu_array] with `n` rows and `dim` columns.
#' @references
#' Joe, S. and Kuo, F. Y. (2008) Constructing Sobol sequences with better two-dimensional
#' projections. *SIAM Journal on Scientific Computing* 30, 2635--2654.
#' @export
#' @examples
#' tryCatch(
#'   {
#'     points <- gpu_sobol(2^16, 2, scramble = TRUE)
#'     4 * mean(points[, 1]^2 + points[, 2]^2 < 1)
#'   },
#'   gpuvec_unsupported = conditionMessage
#' )
gpu_sobol <- function(n, dim, scramble = FALSE, skip = 0) {
  call <- sys.call()
  if (missing(n)) abort_missing("n", call)
  if (missing(dim)) abort_missing("dim", call)
  n <- trunc(check_number(n, "n", call, "a number from 0 to 2^31 - 1", 0, .Machine$integer.max))
  dim <- check_whole(dim, "dim", call, "from 1 to 20,000", 1, 20000)
  scramble <- check_flag(scramble, "scramble", call)
  skip <- check_whole(skip, "skip", call, "from 0 to 2^52 - n", 0, max_length - n)
  points <- cpp_sobol(n, dim, scramble, skip, call)
  attr(points, "dim") <- c(n, dim)
  points
}
