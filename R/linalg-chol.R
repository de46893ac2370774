# chol() and chol2inv().

device_chol <- function(x, pivot = FALSE, ..., .ctx) {
  x <- matrix_operand(x, .ctx, is_real)
  if (is.null(x) || !isFALSE(pivot) || ...length() > 0) {
    return(NULL)
  }
  if (nrow(x) != ncol(x)) abort_like("non_conformable", chol(matrix(1, 2, 3)), .ctx)
  result <- cpp_cholesky(x, new_shape(dim(x), dimnames(x)), .ctx)
  if (is.list(result)) abort_like("not_positive_definite", chol(-1), .ctx, result$order)
  if (is_attempt() && min(take_diagonal(result, FALSE, .ctx)^2 / take_diagonal(x, FALSE, .ctx)) <
        100 * nrow(x) * .Machine$double.eps) {
    leave_to_r("Whether chol() refuses a matrix that is nearly singular depends on rounding.")
  }
  result
}

device_chol2inv <- function(x, size = NCOL(x), ..., .ctx) {
  factor <- if (is.matrix(x) || length(x) == 1) matrix_operand(x, .ctx, is_real)
  size <- if (!is.null(factor)) count_within(size, 1, min(dim(factor)))
  if (is.null(size) || ...length() > 0) {
    return(NULL)
  }
  shape <- new_shape(c(size, size))
  identity <- cpp_diagonal_matrix(TRUE, size, size, shape, .ctx)
  inverse <- cpp_solve_triangular(factor, identity, TRUE, FALSE, shape, .ctx)
  if (is.list(inverse)) abort_like("singular", chol2inv(matrix(0)), .ctx, inverse$zero_pivot)
  multiply("tcrossprod", inverse, NULL, .ctx)
}

declare(
  "chol",
  topic = "Linear algebra", method = device_chol,
  needs = "a matrix of finite real numbers, and `pivot = FALSE`"
)
declare(
  "chol2inv",
  topic = "Linear algebra", version = device_chol2inv,
  needs = "a real matrix with at least `size` rows and columns"
)
