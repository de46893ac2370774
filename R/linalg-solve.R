# solve(), backsolve() and forwardsolve(), and what the rest of linear algebra shares with them.

# A vector becomes a column. NULL if it is empty, or not numbers of the kind that `accepts`.
matrix_operand <- function(x, .ctx, accepts = is_numbers) {
  if (isS4(x) && inherits(x, "denseMatrix")) x <- as.matrix(x)
  if (accepts(x) && length(x) > 0 && length(dim(x)) <= 2) {
    device_as_matrix(if (is_gpu(x)) x else cpp_as_gpu(x, NULL, .ctx), .ctx = .ctx)
  }
}

# NULL unless `value` is one number in the range.
count_within <- function(value, lowest, highest) {
  number <- if (is_real(value) && length(value) == 1) trunc(as.double(value[[1]]))
  if (isTRUE(number >= lowest && number <= highest)) as.integer(number)
}

# Raises the error that R gives for a model of order 1, in the words of this version of R.
abort_like <- function(kind, model, .ctx, order = 1) {
  message <- tryCatch(model, error = conditionMessage)
  abort(kind, gsub("\\b1\\b", as.integer(order), message), .ctx)
}

labels_if_any <- function(rows, columns) {
  if (!is.null(rows) || !is.null(columns)) list(rows, columns)
}

# `rows` name the unknowns, and `sides` is the right-hand side as it was given.
solution_shape <- function(count, rows, sides) {
  if (!is.matrix(sides)) {
    return(new_shape(names = rows))
  }
  new_shape(c(count, ncol(sides)), labels_if_any(rows, axis_labels(sides)[[2]]))
}

device_solve <- function(a, b, tol = NULL, ..., .ctx) {
  if (inherits(a, "qr")) {
    return(solve_by_qr(a, b, solve, .ctx))
  }
  a <- matrix_operand(a, .ctx)
  sides <- if (!missing(b)) matrix_operand(b, .ctx)
  if (any(is.null(a), is.null(sides) && !missing(b), ...length() > 0)) {
    return(NULL)
  }
  shape <- if (missing(b)) {
    new_shape(dim(a), labels_if_any(colnames(a), rownames(a)))
  } else {
    solution_shape(nrow(a), axis_labels(a)[[2]], if (isS4(b)) sides else b)
  }
  solve_by_lu(a, sides, tol, shape, .ctx)
}

# Solves for `sides` by an LU factorisation, or inverts `a` if there are none.
solve_by_lu <- function(a, sides, tol, shape, .ctx) {
  require_solvable(dim(a), dim(sides), .ctx)
  tol <- if (is.null(tol)) NaN else check_number(tol, "tol", .ctx)
  result <- cpp_solve(a, sides, tol, shape, .ctx)
  if (is.list(result)) abort_singular(result, is.complex(a) || is.complex(sides), .ctx) else result
}

require_solvable <- function(a, b, .ctx) {
  message <- if (a[1] != a[2]) {
    sprintf("'a' (%d x %d) must be square", a[1], a[2])
  } else if (!is.null(b) && b[1] != a[1]) {
    sprintf("'b' (%d x %d) must be compatible with 'a' (%d x %d)", b[1], b[2], a[1], a[2])
  }
  if (!is.null(message)) abort("non_conformable", message, .ctx)
}

abort_singular <- function(failure, is_complex, .ctx) {
  if (is.null(failure$condition)) {
    abort_like("singular", solve(if (is_complex) 0i else 0), .ctx, failure$zero_pivot)
  }
  text <- "system is computationally singular: reciprocal condition number = %g"
  abort("singular", sprintf(text, failure$condition), .ctx, failure)
}

device_backsolve <- function(r, x, k = NULL, upper.tri = TRUE, transpose = FALSE, .ctx) {
  r <- matrix_operand(r, .ctx, is_real)
  sides <- matrix_operand(x, .ctx, is_real)
  if (is.null(r) || is.null(sides)) {
    return(NULL)
  }
  k <- count_within(if (is.null(k)) ncol(r) else k, 1, min(dim(r), nrow(sides)))
  if (is.null(k)) abort_like("non_conformable", backsolve(diag(1), 1, k = 2), .ctx)
  upper <- check_flag(upper.tri, "upper.tri", .ctx)
  transpose <- check_flag(transpose, "transpose", .ctx)
  shape <- new_shape(if (is.matrix(x)) c(k, ncol(sides)))
  result <- cpp_solve_triangular(r, first_rows(sides, k, .ctx), upper, transpose, shape, .ctx)
  if (is.list(result)) abort_like("singular", backsolve(matrix(0), 1), .ctx, result$zero_pivot)
  result
}

device_forwardsolve <- function(l, x, k = NULL, upper.tri = FALSE, transpose = FALSE, .ctx) {
  device_backsolve(l, x, k, upper.tri, transpose, .ctx)
}

first_rows <- function(x, count, .ctx) {
  if (count == nrow(x)) x else reshape_to(x, new_shape(dim(x)), .ctx)[1:count, , drop = FALSE]
}

declare(
  "solve",
  topic = "Linear algebra", method = device_solve, version = device_solve,
  needs = "matrices of finite numbers that are not empty, and no further options"
)
declare(
  c("backsolve", "forwardsolve"),
  topic = "Linear algebra",
  version = if (name == "backsolve") device_backsolve else device_forwardsolve,
  needs = "real matrices that are not empty"
)
