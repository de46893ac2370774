#' Sparse matrices on the device
#'
#' [as_gpu()] makes a `gpu_sparse` from any sparse matrix of the Matrix package: general, symmetric,
#' triangular, diagonal, pattern or triplet. [as_host()] gives it back as a `dgCMatrix`.
#'
#' @section What runs on the device:
#' - `%*%`, `crossprod()` and `tcrossprod()` with a dense operand on either side. The result is a
#'   [gpu_array].
#' - `t()`, which copies nothing, and `x[i, j]`.
#' - Arithmetic that keeps the zeros: `-x`, `x^2`, or `*` and `/` with finite numbers, such as one
#'   for each row. `+`, `-` and `*` of two sparse matrices.
#' - `abs()`, `sqrt()`, `round()`, `log1p()` and the other functions that give 0 for 0.
#' - `sum()`, `mean()`, `max()`, `min()` and `range()`.
#' - `rowSums()`, `colSums()`, `rowMeans()`, `colMeans()` and `diag()`, inside [with_gpu()] or with
#'   Matrix attached.
#'
#' `dim()`, `dimnames()`, `length()`, [gpu_precision()], [gpu_free()] and saving work too. Other
#' operators and functions, assignment, `solve()`, `as.matrix()` and the product of two sparse
#' matrices go through Matrix on the host, and show in [gpu_profile()]. For anything else, use
#' `as_host()`.
#'
#' As in Matrix, an element that is not stored adds nothing to a product, even against `NA` or
#' `Inf`.
#'
#' @section Memory:
#' A matrix takes 12 bytes for each stored element, or 8 in single precision, and has at most
#' 2^31 - 1 of them. It is kept by columns. The first `x %*% v` or `x[i, ]` adds a copy by
#' rows. Only a product by rows gives the same bits each time.
#'
#' A sparse Matrix on the host is uploaded at each product, so call `as_gpu()` before a loop. One
#' that was read from a file is uploaded once.
#'
#' @param x,object A `gpu_sparse`.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly.
#' @seealso [gpuvec-linear-algebra]
#' @name gpu_sparse
#' @examplesIf requireNamespace("Matrix", quietly = TRUE)
#' a <- as_gpu(Matrix::bandSparse(5, k = -1:1))
#' a
#' (2 * a) %*% as_gpu(1:5)
#' with_gpu(rowSums(a))
NULL

# `dim` and `dimnames` are those that R sees. `data` holds the transpose if `transposed` is set.
new_sparse <- function(data, dim, dimnames, transposed = FALSE) {
  if (identical(dimnames, list(NULL, NULL))) dimnames <- NULL
  fields <- list(data = data, dim = dim, dimnames = dimnames, transposed = transposed)
  structure(fields, class = "gpu_sparse")
}

is_sparse <- function(x) {
  inherits(x, "gpu_sparse")
}

sparse_values <- function(x, .ctx) {
  cpp_sparse_record(x$data, .ctx)$values
}

# The same pattern with other values, which `change` makes from the present ones.
with_sparse_values <- function(x, change, .ctx) {
  record <- cpp_sparse_record(x$data, .ctx)
  values <- change(cpp_as_gpu(record$values, NULL, .ctx))
  data <- cpp_new_sparse(record$dim, record$starts, record$indices, values, .ctx)
  new_sparse(data, x$dim, x$dimnames, x$transposed)
}

#' @export
dim.gpu_sparse <- function(x) {
  .subset2(x, "dim")
}

#' @export
length.gpu_sparse <- function(x) {
  prod(dim(x))
}

#' @export
dimnames.gpu_sparse <- function(x) {
  .subset2(x, "dimnames")
}

#' @export
`dimnames<-.gpu_sparse` <- function(x, value) {
  # R checks and converts the labels of each axis, on a matrix that has no elements.
  model <- function(axis) {
    dimnames(array(0, replace(dim(x), -axis, 0), replace(value, -axis, list(NULL))))[[axis]]
  }
  if (!is.null(value)) {
    if (!is.list(value) || length(value) != 2) {
      abort_argument("value", value, "a list of two, or NULL", sys.call())
    }
    value[] <- as_if_called(sys.call(), lapply(1:2, model))
  }
  new_sparse(x$data, x$dim, value, x$transposed)
}

#' @export
t.gpu_sparse <- function(x) {
  new_sparse(x$data, rev(x$dim), rev(x$dimnames), !x$transposed)
}

#' @export
as.matrix.gpu_sparse <- function(x, ...) {
  result_from_host("as.matrix", list(x), sys.call())
}

#' @export
solve.gpu_sparse <- function(a, ...) {
  result_from_host(quote(Matrix::solve), list(a, ...), sys.call())
}

# Without this, R would change the list that stands for the matrix.
#' @export
`[<-.gpu_sparse` <- function(x, ..., value) {
  result_from_host("[<-", c(list(x), arguments(...), list(value = value)), sys.call())
}

describe_sparse <- function(x) {
  values <- tryCatch(sparse_values(x, NULL), gpuvec_freed = function(condition) NULL)
  stored <- if (is.null(values)) "freed" else paste(format_count(length(values)), "stored")
  type <- if (!is.null(values) && cpp_is_single(values)) "double, single precision" else "double"
  sprintf("%s [%s], %s", type, paste(format_count(dim(x)), collapse = " x "), stored)
}

#' @rdname gpu_sparse
#' @export
print.gpu_sparse <- function(x, ...) {
  cat(sprintf("<gpu_sparse: %s>\n", describe_sparse(x)))
  invisible(x)
}

#' @rdname gpu_sparse
#' @export
str.gpu_sparse <- function(object, ...) {
  cat(sprintf(" gpu_sparse %s\n", describe_sparse(object)))
}

# rowSums() for axis 1, or colSums() for axis 2; or their means.
sparse_totals <- function(x, axis, average, na.rm, .ctx) {
  along <- if (axis == 1) x else t(x)
  total <- function(matrix) {
    ones <- gpu_fill(TRUE, ncol(matrix))
    reshape_to(multiply("%*%", matrix, ones, .ctx), new_shape(names = rownames(matrix)), .ctx)
  }
  count <- ncol(along)
  if (na.rm) {
    precision <- gpu_precision(x)
    marks <- function(values) as_gpu(as.double(is.na(values)), precision)
    if (average) count <- count - total(with_sparse_values(along, marks, .ctx))
    along <- with_sparse_values(along, function(values) replace(values, is.na(values), 0), .ctx)
  }
  if (average) total(along) / count else total(along)
}
