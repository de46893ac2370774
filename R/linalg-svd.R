# Singular values, eigenvalues and norms.

device_svd <- function(x, nu = min(dim(x)), nv = min(dim(x)), ..., .ctx) {
  x <- matrix_operand(x, .ctx)
  if (is.null(x) || ...length() > 0) {
    return(NULL)
  }
  nu <- count_within(nu, 0, nrow(x))
  nv <- count_within(nv, 0, ncol(x))
  if (is.null(nu) || is.null(nv)) {
    return(NULL)
  }
  if (!is_all_finite(x)) abort_like("bad_argument", svd(NA_real_), .ctx)
  found <- svd_by_cholesky(x, nu, nv, .ctx)
  if (is.null(found)) found <- svd_by_qr(x, nu, nv, .ctx)
  if (is.null(found)) found <- svd_by_library(x, nu, nv, .ctx)
  list(d = found$values, u = found$left, v = found$right)[c(TRUE, nu > 0, nv > 0)]
}

# LAPACK decomposes a tall matrix by way of its QR. Under gpu_run() the device takes that step, and
# R the small one that follows, so the vectors have R's signs.
svd_by_qr <- function(x, nu, nv, .ctx) {
  size <- ncol(x)
  is_tall <- all(size <= 256, nrow(x) >= 2 * size, nu <= size, nu + nv > 0, is_real(x))
  qr <- if (is_tall && is_attempt()) cpp_qr(x, 1e-12, new_shape(dim(x)), .ctx)
  if (is.null(qr)) {
    return(NULL)
  }
  small <- svd(as_host(cpp_upper_triangle(qr$qr, size, new_shape(c(size, size)), .ctx)), nu, nv)
  left <- if (nu > 0) {
    padded <- rbind(as_gpu(small$u), gpu_fill(0, c(nrow(x) - size, nu)))
    reflect(qr, padded, FALSE, .ctx, rank = size)
  }
  list(values = small$d, left = left, right = small$v)
}

svd_by_library <- function(x, nu, nv, .ctx) {
  if (is_attempt() && nu + nv > 0 && max(dim(x)) < 512) {
    leave_to_r("R takes little time over so small a matrix, and gives the vectors its own signs.")
  }
  cpp_svd(x, nu, nv, .ctx)
}

device_eigen <- function(x, symmetric, only.values = FALSE, ..., .ctx) {
  x <- matrix_operand(x, .ctx)
  if (is.null(x) || ...length() > 0) {
    return(NULL)
  }
  if (nrow(x) != ncol(x)) abort_like("non_conformable", eigen(1:2), .ctx)
  if (!is_all_finite(x)) abort_like("bad_argument", eigen(NA_real_), .ctx)
  with_vectors <- !check_flag(only.values, "only.values", .ctx)
  found <- if (missing(symmetric) || check_flag(symmetric, "symmetric", .ctx)) {
    cpp_eigen(x, missing(symmetric), with_vectors, .ctx)
  }
  if (!is.null(found)) {
    structure(list(values = found$values, vectors = found$right), class = if (with_vectors) "eigen")
  }
}

norm_kinds <- c(O = "O", "1" = "O", I = "I", F = "F", E = "F", M = "M")

device_norm <- function(x, type = "O", .ctx) {
  norm <- if (identical(type, "2")) spectral_norm(x, .ctx) else norm_from_elements(x, type, .ctx)
  # A norm is a plain number, even from the host.
  if (is.null(norm)) call_on_host(for_host("norm", "base", list(x)), list(x, type), .ctx) else norm
}

spectral_norm <- function(x, .ctx) {
  x <- matrix_operand(x, .ctx, is_real)
  if (!is.null(x) && is_all_finite(x)) cpp_svd(x, 0, 0, .ctx)$values[[1]]
}

norm_from_elements <- function(x, type, .ctx) {
  kind <- if (is.character(type)) norm_kinds[toupper(type[1])] else NA
  x <- if (is.matrix(x) && !is.logical(x) && !is.na(kind)) matrix_operand(x, .ctx, is_real)
  if (!is.null(x)) cpp_norm(x, kind, .ctx)
}

declare(
  "svd",
  topic = "Linear algebra", version = device_svd,
  needs = "a matrix that is not empty, with `nu` and `nv` within its extents"
)
declare(
  "eigen",
  topic = "Linear algebra", version = device_eigen, needs = "a symmetric or Hermitian matrix"
)
declare(
  "norm",
  topic = "Linear algebra", version = device_norm,
  needs = "a real matrix, with only finite numbers for `type = \"2\"`"
)
