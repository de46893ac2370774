# QR decompositions. The result is an ordinary "qr" object whose `qr` and `qraux` are gpu_arrays, so
# R's own functions can read it too.

is_all_finite <- function(x) {
  sum(is.finite(x)) == length(x)
}

device_qr <- function(x, tol = 1e-07, LAPACK = FALSE, ..., call) { # nolint: object_name_linter.
  x <- matrix_operand(x, call, is_real)
  if (is.null(x) || !isFALSE(LAPACK)) {
    return(NULL)
  }
  tol <- check_number(tol, "tol", call)
  if (!is_all_finite(x)) abort_like("bad_argument", qr(NA_real_), call)
  # R decides the rank wherever rounding could sway the decision.
  doubtful <- max(2 * tol, if (cpp_is_single(x)) 1e-4 else 0)
  found <- cpp_qr(x, doubtful, new_shape(dim(x), dimnames(x)), call)
  if (!is.null(found)) {
    parts <- list(qr = found$qr, rank = min(dim(x)), qraux = found$qraux, pivot = seq_len(ncol(x)))
    structure(parts, class = "qr")
  }
}

# Whether it is in LINPACK's form, and its parts fit each other.
is_compact_qr <- function(qr) {
  is.list(qr) && all(
    inherits(qr, "qr"), is.null(attr(qr, "useLAPACK")), is.matrix(qr$qr), is_real(qr$qr),
    is_real(qr$qraux)
  ) && all(
    length(qr$qraux) == ncol(qr$qr), identical(sort(qr$pivot), seq_len(ncol(qr$qr))),
    !is.null(count_within(qr$rank, 1, min(dim(qr$qr))))
  )
}

# `y` as a matrix, or NULL.
qr_operand <- function(qr, y, call) {
  sides <- if (is_compact_qr(qr)) matrix_operand(y, call, is_real)
  if (!is.null(sides) && nrow(sides) != nrow(qr$qr)) {
    abort_like("non_conformable", qr.coef(base::qr(1), 1:2), call)
  }
  if (!is.null(sides) && is_all_finite(sides)) sides
}

reflect <- function(qr, y, transpose, call, shape = new_shape(dim(y)), rank = qr$rank) {
  cpp_apply_q(qr$qr, qr$qraux, rank, y, transpose, shape, call)
}

shape_like <- function(x) {
  new_shape(dim(x), dimnames(x), if (is.null(dim(x))) names(x))
}

# The version of qr.qy(), or of qr.qty().
qr_qy_version <- function(transpose) {
  function(qr, y, call) {
    sides <- qr_operand(qr, y, call)
    if (!is.null(sides)) reflect(qr, sides, transpose, call, shape_like(y))
  }
}

# The part of `y` within the span of the first `k` columns, or else the part outside it.
project <- function(qr, y, k, within, call) {
  sides <- qr_operand(qr, y, call)
  k <- if (!is.null(sides)) count_within(k, 1, qr$rank)
  if (!is.null(k)) {
    is_kept <- (gpu_seq(1, nrow(sides)) <= k) == within
    coordinates <- reflect(qr, sides, TRUE, call, rank = k) * is_kept
    reflect(qr, coordinates, FALSE, call, shape_like(y), k)
  }
}

device_qr_fitted <- function(qr, y, k = qr$rank, call) {
  project(qr, y, k, TRUE, call)
}

device_qr_resid <- function(qr, y, call) {
  project(qr, y, qr$rank, FALSE, call)
}

# `unused` is the coefficient of a column that the decomposition left out.
device_qr_coef <- function(qr, y, call, unused = NA) {
  sides <- qr_operand(qr, y, call)
  if (is.null(sides)) {
    return(NULL)
  }
  coordinates <- first_rows(reflect(qr, sides, TRUE, call), qr$rank, call)
  found <- cpp_solve_triangular(qr$qr, coordinates, TRUE, FALSE, shape_like(coordinates), call)
  if (is.list(found)) {
    return(NULL)
  }
  places <- order(qr$pivot)
  if (qr$rank < length(places) || is.unsorted(places)) {
    found <- rbind(found, unused)[pmin(places, qr$rank + 1), , drop = FALSE]
  }
  reshape_to(found, solution_shape(length(places), colnames(qr$qr)[places], y), call)
}

# `original` is R's function, which words the errors.
solve_by_qr <- function(a, b, original, call) {
  if (!is_compact_qr(a)) {
    return(NULL)
  }
  extents <- dim(a$qr)
  if (a$rank < min(extents)) abort_like("singular", original(qr(0)), call)
  if (missing(b)) {
    if (extents[1] != extents[2]) abort_like("non_conformable", original(qr(1:2)), call)
    b <- cpp_diagonal_matrix(TRUE, a$rank, a$rank, new_shape(extents), call)
  }
  device_qr_coef(a, b, call, unused = FALSE)
}

device_qr_solve <- function(a, b, tol = 1e-7, call) {
  if (!inherits(a, "qr")) a <- device_qr(a, tol, call = call)
  solve_by_qr(a, b, qr.solve, call)
}

device_qr_q <- function(qr, complete = FALSE, ..., call) {
  if (is_compact_qr(qr) && ...length() == 0) {
    rows <- nrow(qr$qr)
    columns <- if (check_flag(complete, "complete", call)) rows else min(dim(qr$qr))
    identity <- cpp_diagonal_matrix(TRUE, rows, columns, new_shape(c(rows, columns)), call)
    reflect(qr, identity, FALSE, call)
  }
}

device_qr_r <- function(qr, complete = FALSE, ..., call) {
  if (is_compact_qr(qr) && ...length() == 0) {
    rows <- if (check_flag(complete, "complete", call)) nrow(qr$qr) else min(dim(qr$qr))
    labels <- dimnames(qr$qr)
    if (!is.null(labels[[1]])) labels[[1]] <- labels[[1]][1:rows]
    cpp_upper_triangle(qr$qr, rows, new_shape(c(rows, ncol(qr$qr)), labels), call)
  }
}
