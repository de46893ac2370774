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
  .ctx <- sys.call()
  check_dots_empty(environment(), .ctx)
  if (!is_numbers(value) || length(value) != 1) {
    abort_argument("value", value, "a single double, integer, logical or complex value", .ctx)
  }
  extents <- check_extents(dim, .ctx)
  result <- cpp_fill(cpp_as_gpu(value, precision, .ctx), prod(extents), .ctx)
  if (length(extents) > 1) attr(result, "dim") <- extents
  result
}

check_extents <- function(dim, .ctx) {
  if (length(dim) <= 1 || !is_real(dim)) {
    return(trunc(check_length(dim, "dim", .ctx)))
  }
  extents <- vapply(as_host(dim), function(extent) {
    trunc(check_number(extent, "dim", .ctx, "from 0 to 2^31 - 1", 0, .Machine$integer.max))
  }, 0)
  if (prod(extents) > max_length) {
    abort_argument("dim", prod(extents), "of a product no more than 2^52", .ctx)
  }
  extents
}
