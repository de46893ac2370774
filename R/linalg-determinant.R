# determinant(), which det() calls.

device_determinant <- function(x, logarithm = TRUE, ..., call) {
  x <- if (is.matrix(x)) matrix_operand(x, call, is_real)
  if (is.null(x)) {
    return(NULL)
  }
  if (nrow(x) != ncol(x)) abort_like("non_conformable", determinant(matrix(1, 2, 3)), call)
  logarithm <- check_flag(logarithm, "logarithm", call)
  found <- cpp_determinant(x, call)
  if (!is.null(found)) {
    modulus <- structure(if (logarithm) found$log_modulus else found$modulus, logarithm = logarithm)
    structure(list(modulus = modulus, sign = found$sign), class = "det")
  }
}
