# Singular values, eigenvalues and norms.

device_svd <- function(x, nu = min(dim(x)), nv = min(dim(x)), ..., call) {
  x <- matrix_operand(x, call)
  if (is.null(x) || ...length() > 0) {
    return(NULL)
  }
  nu <- count_within(nu, 0, nrow(x))
  nv <- count_within(nv, 0, ncol(x))
  if (is.null(nu) || is.null(nv)) {
    return(NULL)
  }
  if (!is_all_finite(x)) abort_like("bad_argument", svd(NA_real_), call)
  found <- cpp_svd(x, nu, nv, call)
  list(d = found$values, u = found$left, v = found$right)[c(TRUE, nu > 0, nv > 0)]
}

device_eigen <- function(x, symmetric, only.values = FALSE, ..., call) {
  x <- matrix_operand(x, call)
  if (is.null(x) || ...length() > 0) {
    return(NULL)
  }
  if (nrow(x) != ncol(x)) abort_like("non_conformable", eigen(1:2), call)
  if (!is_all_finite(x)) abort_like("bad_argument", eigen(NA_real_), call)
  with_vectors <- !check_flag(only.values, "only.values", call)
  found <- if (missing(symmetric) || check_flag(symmetric, "symmetric", call)) {
    cpp_eigen(x, missing(symmetric), with_vectors, call)
  }
  if (!is.null(found)) {
    structure(list(values = found$values, vectors = found$right), class = if (with_vectors) "eigen")
  }
}

norm_kinds <- c(O = "O", "1" = "O", I = "I", F = "F", E = "F", M = "M")

device_norm <- function(x, type = "O", call) {
  norm <- if (identical(type, "2")) spectral_norm(x, call) else norm_from_elements(x, type, call)
  # A norm is a plain number, even from the host.
  if (is.null(norm)) call_on_host(for_host("norm", "base", list(x)), list(x, type), call) else norm
}

spectral_norm <- function(x, call) {
  x <- matrix_operand(x, call, is_real)
  if (!is.null(x) && is_all_finite(x)) cpp_svd(x, 0, 0, call)$values[[1]]
}

norm_from_elements <- function(x, type, call) {
  kind <- if (is.character(type)) norm_kinds[toupper(type[1])] else NA
  x <- if (is.matrix(x) && !is.logical(x) && !is.na(kind)) matrix_operand(x, call, is_real)
  if (!is.null(x)) cpp_norm(x, kind, call)
}
