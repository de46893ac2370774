# diag(), which does three jobs by its arguments.

device_diag <- function(x, nrow, ncol, names = TRUE, .ctx) {
  if (missing(x) || !any(is_numbers(x), is_sparse(x))) {
    return(NULL)
  }
  if (length(dim(x)) >= 2) {
    if (all(length(dim(x)) == 2, missing(nrow), missing(ncol))) take_diagonal(x, names, .ctx)
  } else if (length(x) == 1 && nargs() == 2) {
    diagonal_matrix(as_gpu(1, gpu_precision(x)), x, x, .ctx)
  } else {
    diagonal_matrix(x, nrow, ncol, .ctx)
  }
}

# It has names if the rows and the columns agree on them.
take_diagonal <- function(x, named, .ctx) {
  named <- check_flag(named, "names", .ctx)
  labels <- lapply(dimnames(x), `[`, seq_len(min(dim(x))))
  agreed <- named && length(x) > 0 && length(labels) > 0 && identical(labels[[1]], labels[[2]])
  shape <- new_shape(names = if (agreed) labels[[1]])
  if (is_sparse(x)) {
    return(reshape_to(sparse_diagonal(x, .ctx), shape, .ctx))
  }
  cpp_diagonal(x, shape, .ctx)
}

diagonal_matrix <- function(values, rows, columns, .ctx) {
  rows <- count_within(if (missing(rows)) length(values) else rows, 1, .Machine$integer.max)
  columns <- count_within(if (missing(columns)) rows else columns, 1, .Machine$integer.max)
  if (length(values) > 0 && isTRUE(as.double(rows) * columns <= max_length)) {
    cpp_diagonal_matrix(values, rows, columns, new_shape(c(rows, columns)), .ctx)
  }
}

device_diag_assign <- function(x, value, .ctx) {
  if (is_numbers(x)) as_if_called(.ctx, `diag<-`(as_operand(x, .ctx), value))
}

declare(
  "diag",
  topic = "Making arrays", version = device_diag,
  needs = "a matrix alone, or numbers for the diagonal of a matrix that is not empty"
)
declare("diag<-", topic = "Types and shapes", version = device_diag_assign)
