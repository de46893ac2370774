# scale() and sweep().

device_scale <- function(x, center = TRUE, scale = TRUE, .ctx) {
  x <- matrix_operand(x, .ctx, is_real)
  if (is.null(x) || !suits_columns(center, x) || !suits_columns(scale, x)) {
    return(NULL)
  }
  is_single <- cpp_stays_single(Filter(is.numeric, list(x, center, scale)))
  x <- in_double(x, .ctx)
  center <- column_statistic(center, x, exact_column_means(x, TRUE, .ctx), .ctx)
  if (!is.null(center)) x <- x - down_columns(center, x, .ctx)
  scale <- column_statistic(scale, x, root_mean_squares(x, .ctx), .ctx)
  if (!is.null(scale)) x <- x / down_columns(scale, x, .ctx)
  statistics <- list("scaled:center" = as_host(center), "scaled:scale" = as_host(scale))
  with_attributes(if (is_single) cpp_as_gpu(x, "single", .ctx) else x, statistics)
}

suits_columns <- function(value, x) {
  is_flag(value) || (is.numeric(value) && length(value) == ncol(x))
}

# What scale() takes for an argument that is TRUE, FALSE or the numbers themselves.
column_statistic <- function(given, x, computed, .ctx) {
  if (isTRUE(given)) {
    reshape_to(computed, new_shape(names = colnames(x)), .ctx)
  } else if (!isFALSE(given)) {
    given
  }
}

root_mean_squares <- function(x, .ctx) {
  counts <- column_sums(!is.na(x), .ctx)
  squares <- axis_totals(x^2, c(1, dim(x)), FALSE, TRUE, .ctx)
  sqrt(squares / compute("pmax", FALSE, counts - 1, 1, .ctx = .ctx))
}

declare(
  "scale",
  topic = "Rows and columns", version = device_scale,
  needs = "real numbers, and for `center` and `scale` a flag or one number for each column"
)

# Arithmetic with one statistic for each row or column takes a quicker way than R's own code.
# nolint start: object_name_linter. The arguments' names are R's.
sweep_version <- function() {
  in_general <- r_code_version("sweep")
  function(x, MARGIN, STATS, FUN = "-", ..., .ctx) {
    margin <- if (is_plain_scalar(MARGIN) && is.numeric(MARGIN)) match(MARGIN, 1:2)
    is_usual <- all(
      ...length() == 0, is_gpu(x), is_numbers(x), is.matrix(x), length(x) > 0, is_numbers(STATS),
      is.null(dim(STATS)), identical(length(STATS), dim(x)[c(margin, NA)[1]]),
      is_plain_scalar(FUN) && FUN %in% c("+", "-", "*", "/")
    )
    if (is_attempt() && is.null(record_of(unmasked(function_named(FUN, .ctx)))$topic)) {
      return(decline(.ctx, "its function is not one of R's that run there"))
    }
    if (!is_usual) {
      return(in_general(x = x, MARGIN = MARGIN, STATS = STATS, FUN = FUN, ..., .ctx = .ctx))
    }
    each <- if (margin == 2) nrow(x) else 1
    get(FUN, baseenv())(x, cpp_repeat(as_gpu(STATS), each, length(x), new_shape(dim(x)), .ctx))
  }
}
# nolint end

declare(
  "sweep",
  topic = "Rows and columns", version = sweep_version(), data = c("x", "MARGIN", "STATS", "FUN")
)
declare("marginSums", topic = "Rows and columns", version = r_code_version("marginSums"))
declare(
  c("prop.table", "proportions"),
  topic = "Rows and columns", version = in_double_steps(r_code_version(name)), first = "margin"
)
