# chol() and chol2inv().

device_chol <- function(x, pivot = FALSE, ..., call) {
  x <- matrix_operand(x, call, is_real)
  if (is.null(x) || !isFALSE(pivot) || ...length() > 0) {
    return(NULL)
  }
  if (nrow(x) != ncol(x)) abort_like("non_conformable", chol(matrix(1, 2, 3)), call)
  result <- cpp_cholesky(x, new_shape(dim(x), dimnames(x)), call)
  if (is.list(result)) abort_like("not_positive_definite", chol(-1), call, result$order)
  result
}

device_chol2inv <- function(x, size = NCOL(x), ..., call) {
  factor <- if (is.matrix(x) || length(x) == 1) matrix_operand(x, call, is_real)
  size <- if (!is.null(factor)) count_within(size, 1, min(dim(factor)))
  if (is.null(size) || ...length() > 0) {
    return(NULL)
  }
  shape <- new_shape(c(size, size))
  identity <- cpp_diagonal_matrix(TRUE, size, size, shape, call)
  inverse <- cpp_solve_triangular(factor, identity, TRUE, FALSE, shape, call)
  if (is.list(inverse)) abort_like("singular", chol2inv(matrix(0)), call, inverse$zero_pivot)
  multiply("tcrossprod", inverse, NULL, call)
}
