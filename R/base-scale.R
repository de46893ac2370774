# scale() and sweep().

device_scale <- function(x, center = TRUE, scale = TRUE, call) {
  x <- matrix_operand(x, call, is_real)
  if (is.null(x) || !suits_columns(center, x) || !suits_columns(scale, x)) {
    return(NULL)
  }
  center <- column_statistic(center, x, exact_column_means(x, TRUE, call), call)
  if (!is.null(center)) x <- x - down_columns(center, x, call)
  scale <- column_statistic(scale, x, root_mean_squares(x, call), call)
  if (!is.null(scale)) x <- x / down_columns(scale, x, call)
  statistics <- list("scaled:center" = as_host(center), "scaled:scale" = as_host(scale))
  with_attributes(x, statistics)
}

suits_columns <- function(value, x) {
  is_flag(value) || (is.numeric(value) && length(value) == ncol(x))
}

# What scale() takes for an argument that is TRUE, FALSE or the numbers themselves.
column_statistic <- function(given, x, computed, call) {
  if (isTRUE(given)) {
    reshape_to(in_precision_of(computed, x, call), new_shape(names = colnames(x)), call)
  } else if (!isFALSE(given)) {
    given
  }
}

root_mean_squares <- function(x, call) {
  counts <- column_sums(!is.na(x), call)
  squares <- axis_totals(x^2, c(1, dim(x)), FALSE, TRUE, call)
  sqrt(squares / compute("pmax", FALSE, counts - 1, 1, call = call))
}

# sweep(x, margin, statistics, operator), by position, with one statistic for each row or column.
sweep_matrix <- function(values, call) {
  if (!length(values) %in% 3:4 || any(nzchar(names(values)), cpp_gaps(values))) {
    return(NULL)
  }
  x <- values[[1]]
  operator <- c(values, "-")[[4]]
  margin <- if (is_plain_scalar(values[[2]]) && is.numeric(values[[2]])) match(values[[2]], 1:2)
  is_usual <- all(
    is_gpu(x), is_numbers(x), is.matrix(x), length(x) > 0, is_numbers(values[[3]]),
    is.null(dim(values[[3]])), identical(length(values[[3]]), dim(x)[c(margin, NA)[1]]),
    is_plain_scalar(operator) && operator %in% c("+", "-", "*", "/")
  )
  if (is_usual) {
    each <- if (margin == 2) nrow(x) else 1
    spread <- cpp_repeat(as_gpu(values[[3]]), each, length(x), new_shape(dim(x)), call)
    get(operator, baseenv())(x, spread)
  }
}
