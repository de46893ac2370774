#' Constant arrays and sequences
#'
#' These take no memory until they are stored: they are computed inside the kernel that uses them.
#'
#' @param value A single double, integer, logical or complex value.
#' @param dim A length, for a vector, or the dimensions of a matrix or array.
#' @param ... Must be empty.
#' @param from,to,by,length.out As in [seq()], which also decides between integer and double.
#' @inheritParams as_gpu
#' @return A [gpu_array].
#' @export
#' @examples
#' gpu_fill(0, c(2, 3))
#' gpu_seq(0, 1, by = 0.25)
#' sum(1 / gpu_seq(1, 1e7)^2) - pi^2 / 6
gpu_fill <- function(value, dim, ..., precision = NULL) {
  if (missing(value)) abort_missing("value", sys.call())
  if (missing(dim)) abort_missing("dim", sys.call())
  call <- sys.call()
  check_dots_empty(call, ...)
  if (!is_numbers(value) || length(value) != 1) {
    abort_argument("value", value, "a single double, integer, logical or complex value", call)
  }
  extents <- check_extents(dim, call)
  result <- cpp_fill(cpp_as_gpu(value, precision, call), prod(extents), call)
  if (length(extents) > 1) attr(result, "dim") <- extents
  result
}

check_extents <- function(dim, call) {
  if (length(dim) <= 1 || !is_real(dim)) {
    return(trunc(check_length(dim, "dim", call)))
  }
  extents <- vapply(as_host(dim), function(extent) {
    trunc(check_number(extent, "dim", call, "from 0 to 2^31 - 1", 0, .Machine$integer.max))
  }, 0)
  if (prod(extents) > max_length) {
    abort_argument("dim", prod(extents), "of a product no more than 2^52", call)
  }
  extents
}

#' Uniform random numbers
#'
#' Draws from the uniform distribution, made inside the kernel that uses them. A simulation that
#' ends in a sum or mean can therefore be far larger than memory.
#'
#' Each call takes a 64-bit key from R's own generator, so [set.seed()] and parallel streams govern
#' it. The numbers differ from those of [runif()] under the same seed. Element `i` depends on the
#' key and `i` alone, through Philox4x32-10, and has the same bits on the GPU and on the CPU.
#'
#' A draw has 52 random bits, or 23 in single precision, and is never 0 or 1. Nor is it `min` or
#' `max`, unless no number lies between them. As in `runif()`, bounds that are missing, infinite or
#' in the wrong order give `NaN` with a warning.
#'
#' @param n The number of draws, up to 2^52; or a vector, whose length is taken.
#' @param min,max The bounds, which are recycled, and may be [gpu_array]s.
#' @param ... Must be empty.
#' @param precision `"double"` or `"single"`; `NULL` means double.
#' @param generator Must be `NULL`: R's generator supplies the key.
#' @return A [gpu_array] of length `n`.
#' @references Salmon, J. K., Moraes, M. A., Dror, R. O. and Shaw, D. E. (2011) Parallel random
#'   numbers: as easy as 1, 2, 3. *Proceedings of SC11*. \doi{10.1145/2063384.2063405}
#' @export
#' @examples
#' set.seed(1)
#' gpu_runif(3, min = -1)
#'
#' n <- 1e7
#' 4 * mean(gpu_runif(n)^2 + gpu_runif(n)^2 < 1)
gpu_runif <- function(n, min = 0, max = 1, ..., precision = NULL, generator = NULL) {
  if (missing(n)) abort_missing("n", sys.call())
  if (...length() > 0) check_dots_empty(sys.call(), ...)
  if (!is.null(generator)) abort_argument("generator", generator, "NULL", sys.call())
  .Call(`_gpuvec_cpp_runif`, n, min, max, precision, sys.call())
}
