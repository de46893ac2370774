# The singular values and vectors of a tall matrix, from three products and some small steps in R.
#
# Its QR decomposition is CholeskyQR2 (Fukaya and others, 2014), which reads the matrix three times
# where reflections read it once for each column. The triangle then gets the signs that reflections
# would have given it (Ballard and others, 2014), so the vectors have R's signs.

# NULL unless the matrix is long, and its columns are far from dependent.
svd_by_cholesky <- function(x, nu, nv, .ctx) {
  size <- ncol(x)
  suits <- all(
    is.double(x), !cpp_is_single(x), size <= 256, nrow(x) >= max(16 * size, 4096), nu <= size
  )
  first <- if (suits) safe_cholesky(x, .ctx)
  if (is.null(first)) {
    return(NULL)
  }
  near_q <- multiply("%*%", without_labels(x, .ctx), backsolve(first, diag(size)), .ctx)
  second <- chol(as_host(multiply("crossprod", near_q, NULL, .ctx)))
  correction <- backsolve(second, diag(size))
  signs <- reflection_signs(as_host(near_q[seq_len(size), , drop = FALSE]) %*% correction)
  small <- svd(signs * (second %*% first), nu, nv)
  list(
    values = as_gpu(small$d), right = if (nv > 0) as_gpu(small$v),
    left = if (nu > 0) multiply("%*%", near_q, correction %*% (signs * small$u), .ctx)
  )
}

without_labels <- function(x, .ctx) {
  reshape_to(x, new_shape(dim(x)), .ctx)
}

# The factor of crossprod(x). The error of its inverse grows with the condition number of the
# columns at unit length, so that may be at most 1,000.
safe_cholesky <- function(x, .ctx) {
  gram <- unname(as_host(multiply("crossprod", x, NULL, .ctx)))
  lengths <- sqrt(diag(gram))
  if (all(lengths > 1e-140 & lengths < 1e140)) {
    values <- eigen(gram / outer(lengths, lengths), TRUE, only.values = TRUE)$values
    if (min(values) > 1e-6 * max(values)) chol(gram)
  }
}

# The signs that R's reflections give the triangle's diagonal, from the top square of Q.
reflection_signs <- function(top) {
  signs <- numeric(nrow(top))
  for (k in seq_along(signs)) {
    signs[k] <- if (top[1, 1] < 0) 1 else -1
    top <- top[-1, -1, drop = FALSE] - tcrossprod(top[-1, 1], top[1, -1]) / (top[1, 1] - signs[k])
  }
  signs
}
