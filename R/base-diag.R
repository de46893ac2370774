# diag(), which does three jobs by its arguments.

device_diag <- function(x, nrow, ncol, names = TRUE, call) {
  if (missing(x) || !is_numbers(x)) {
    return(NULL)
  }
  if (length(dim(x)) >= 2) {
    if (is.matrix(x) && missing(nrow) && missing(ncol)) take_diagonal(x, names, call)
  } else if (length(x) == 1 && nargs() == 2) {
    diagonal_matrix(as_gpu(1, gpu_precision(x)), x, x, call)
  } else {
    diagonal_matrix(x, nrow, ncol, call)
  }
}

# It has names if the rows and the columns agree on them.
take_diagonal <- function(x, named, call) {
  named <- check_flag(named, "names", call)
  labels <- lapply(dimnames(x), `[`, seq_len(min(dim(x))))
  agreed <- named && length(x) > 0 && length(labels) > 0 && identical(labels[[1]], labels[[2]])
  cpp_diagonal(x, new_shape(names = if (agreed) labels[[1]]), call)
}

diagonal_matrix <- function(values, rows, columns, call) {
  rows <- count_within(if (missing(rows)) length(values) else rows, 1, .Machine$integer.max)
  columns <- count_within(if (missing(columns)) rows else columns, 1, .Machine$integer.max)
  if (length(values) > 0 && isTRUE(as.double(rows) * columns <= max_length)) {
    cpp_diagonal_matrix(values, rows, columns, new_shape(c(rows, columns)), call)
  }
}
