# QR decompositions. The result is an ordinary "qr" object whose `qr` and `qraux` are gpu_arrays, so
# R's own functions can read it too.

is_all_finite <- function(x) {
  sum(is.finite(x)) == length(x)
}

device_qr <- function(x, tol = 1e-07, LAPACK = FALSE, ..., .ctx) { # nolint: object_name_linter.
  x <- matrix_operand(x, .ctx, is_real)
  if (is.null(x) || !isFALSE(LAPACK)) {
    return(NULL)
  }
  tol <- check_number(tol, "tol", .ctx)
  if (!is_all_finite(x)) abort_like("bad_argument", qr(NA_real_), .ctx)
  pivoted_qr(x, tol, .ctx)
}

# The decomposition of the finite matrix `x`, with dependent columns moved to the end as R moves
# them. The triangle of `x` has columns of the same lengths and angles, so R finds those in that.
# NULL where rounding could sway the choice.
pivoted_qr <- function(x, tol, .ctx) {
  doubtful <- max(2 * tol, if (cpp_is_single(x)) 1e-4 else 0)
  decompose <- function(x) cpp_qr(x, doubtful, new_shape(dim(x), dimnames(x)), .ctx)
  found <- decompose(x)
  verdict <- list(rank = min(dim(x)), pivot = seq_len(ncol(x)))
  if (!found$is_full) {
    rows <- min(dim(x))
    triangle <- as_host(cpp_upper_triangle(found$qr, rows, new_shape(c(rows, ncol(x))), .ctx))
    judge <- function(tol) unclass(base::qr(triangle, tol))[c("rank", "pivot")]
    verdict <- if (tol >= 1e-12 && !cpp_is_single(x) && all(is.finite(triangle))) judge(tol / 2)
    if (is.null(verdict) || !identical(verdict, judge(doubtful))) {
      return(decline(.ctx, "a column is so nearly dependent that rounding could decide the rank"))
    }
    if (is.unsorted(verdict$pivot)) found <- decompose(x[, verdict$pivot, drop = FALSE])
  }
  parts <- list(qr = found$qr, rank = verdict$rank, qraux = found$qraux, pivot = verdict$pivot)
  structure(parts, class = "qr")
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
qr_operand <- function(qr, y, .ctx) {
  sides <- if (is_compact_qr(qr)) matrix_operand(y, .ctx, is_real)
  if (!is.null(sides) && nrow(sides) != nrow(qr$qr)) {
    abort_like("non_conformable", qr.coef(base::qr(1), 1:2), .ctx)
  }
  if (!is.null(sides) && is_all_finite(sides)) sides
}

reflect <- function(qr, y, transpose, .ctx, shape = new_shape(dim(y)), rank = qr$rank) {
  cpp_apply_q(qr$qr, qr$qraux, rank, y, transpose, shape, .ctx)
}

# The version of qr.qy(), or of qr.qty().
qr_qy_version <- function(transpose) {
  function(qr, y, .ctx) {
    sides <- qr_operand(qr, y, .ctx)
    if (!is.null(sides)) reflect(qr, sides, transpose, .ctx, shape_of(y))
  }
}

# The part of `y` within the span of the first `k` columns, or else the part outside it.
project <- function(qr, y, k, within, .ctx) {
  sides <- qr_operand(qr, y, .ctx)
  k <- if (!is.null(sides)) count_within(k, 1, qr$rank)
  if (!is.null(k)) {
    is_kept <- (gpu_seq(1, nrow(sides)) <= k) == within
    coordinates <- reflect(qr, sides, TRUE, .ctx, rank = k) * is_kept
    reflect(qr, coordinates, FALSE, .ctx, shape_of(y), k)
  }
}

device_qr_fitted <- function(qr, y, k = qr$rank, .ctx) {
  project(qr, y, k, TRUE, .ctx)
}

device_qr_resid <- function(qr, y, .ctx) {
  project(qr, y, qr$rank, FALSE, .ctx)
}

# `unused` is the coefficient of a column that the decomposition left out.
device_qr_coef <- function(qr, y, .ctx, unused = NA) {
  sides <- qr_operand(qr, y, .ctx)
  if (is.null(sides)) {
    return(NULL)
  }
  coordinates <- first_rows(reflect(qr, sides, TRUE, .ctx), qr$rank, .ctx)
  found <- cpp_solve_triangular(qr$qr, coordinates, TRUE, FALSE, shape_of(coordinates), .ctx)
  if (is.list(found)) {
    return(NULL)
  }
  places <- order(qr$pivot)
  if (qr$rank < length(places) || is.unsorted(places)) {
    found <- rbind(found, unused)[pmin(places, qr$rank + 1), , drop = FALSE]
  }
  reshape_to(found, solution_shape(length(places), colnames(qr$qr)[places], y), .ctx)
}

# `original` is R's function, which words the errors.
solve_by_qr <- function(a, b, original, .ctx) {
  if (!is_compact_qr(a)) {
    return(NULL)
  }
  extents <- dim(a$qr)
  if (a$rank < min(extents)) abort_like("singular", original(qr(0)), .ctx)
  if (missing(b)) {
    if (extents[1] != extents[2]) abort_like("non_conformable", original(qr(1:2)), .ctx)
    b <- cpp_diagonal_matrix(TRUE, a$rank, a$rank, new_shape(extents), .ctx)
  }
  device_qr_coef(a, b, .ctx, unused = FALSE)
}

device_qr_solve <- function(a, b, tol = 1e-7, .ctx) {
  if (!inherits(a, "qr")) a <- device_qr(a, tol, .ctx = .ctx)
  if (missing(b)) solve_by_qr(a, , qr.solve, .ctx) else solve_by_qr(a, b, qr.solve, .ctx)
}

device_qr_q <- function(qr, complete = FALSE, ..., .ctx) {
  if (is_compact_qr(qr) && ...length() == 0) {
    rows <- nrow(qr$qr)
    columns <- if (check_flag(complete, "complete", .ctx)) rows else min(dim(qr$qr))
    identity <- cpp_diagonal_matrix(TRUE, rows, columns, new_shape(c(rows, columns)), .ctx)
    reflect(qr, identity, FALSE, .ctx)
  }
}

device_qr_r <- function(qr, complete = FALSE, ..., .ctx) {
  if (is_compact_qr(qr) && ...length() == 0) {
    rows <- if (check_flag(complete, "complete", .ctx)) nrow(qr$qr) else min(dim(qr$qr))
    labels <- dimnames(qr$qr)
    if (!is.null(labels[[1]])) labels[[1]] <- labels[[1]][1:rows]
    cpp_upper_triangle(qr$qr, rows, new_shape(c(rows, ncol(qr$qr)), labels), .ctx)
  }
}

declare(
  "qr",
  topic = "Linear algebra", method = device_qr,
  needs = "a real matrix whose rank is clear, and `LAPACK = FALSE`"
)
declare(
  c("qr.coef", "qr.fitted", "qr.Q", "qr.qty", "qr.qy", "qr.R", "qr.resid", "qr.solve"),
  topic = "Linear algebra",
  version = switch(name,
    qr.coef = device_qr_coef, qr.fitted = device_qr_fitted, qr.Q = device_qr_q,
    qr.qty = qr_qy_version(TRUE), qr.qy = qr_qy_version(FALSE), qr.R = device_qr_r,
    qr.resid = device_qr_resid, qr.solve = device_qr_solve
  ),
  needs = "finite real numbers, and a decomposition of clear rank that qr() made without LAPACK"
)
