# determinant(), which det() calls.

device_determinant <- function(x, logarithm = TRUE, ..., .ctx) {
  x <- if (is.matrix(x)) matrix_operand(x, .ctx, is_real)
  if (is.null(x)) {
    return(NULL)
  }
  if (nrow(x) != ncol(x)) abort_like("non_conformable", determinant(matrix(1, 2, 3)), .ctx)
  logarithm <- check_flag(logarithm, "logarithm", .ctx)
  found <- cpp_determinant(x, .ctx)
  if (!is.null(found)) {
    modulus <- structure(if (logarithm) found$log_modulus else found$modulus, logarithm = logarithm)
    structure(list(modulus = modulus, sign = found$sign), class = "det")
  }
}

declare("det", topic = "Linear algebra", alone = TRUE)
declare(
  "determinant",
  topic = "Linear algebra", method = device_determinant, needs = "a matrix of finite real numbers"
)
