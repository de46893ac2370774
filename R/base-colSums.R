# colSums(), rowSums(), colMeans(), rowMeans() and complete.cases().

# `extents` are those before the axis, along it and after it.
axis_sums <- function(x, extents, .ctx) {
  cpp_reduce_axis(x, extents, "sum", .ctx)
}

axis_totals <- function(x, extents, average, na.rm, .ctx) {
  if (is.complex(x)) {
    total <- function(part) axis_totals(part, extents, average, na.rm, .ctx)
    return(complex_totals(x, total, na.rm, .ctx))
  }
  totals <- axis_sums(if (na.rm) replace_missing(x, 0L, .ctx) else x, extents, .ctx)
  if (!average) {
    return(totals)
  }
  totals / if (na.rm) axis_sums(!is.na(x), extents, .ctx) else extents[2]
}

# Older versions of R total each part apart, and join them by arithmetic, which mixes in a part that
# is not finite. Newer ones leave out the whole of a number that has a missing part.
complex_totals <- function(z, total, na.rm, .ctx) {
  if (is.na(Re(colSums(matrix(complex(imaginary = Inf)))))) {
    return(total(Re(z)) + 1i * total(Im(z)))
  }
  part <- function(f) total(if (na.rm) choose_by(is.na(z), NA, f(z), .ctx) else f(z))
  compute("complex", part(Re), part(Im), .ctx = .ctx)
}

# `kept` is 1 for the rows, and 2 for the columns.
col_sums_version <- function(kept, average) {
  force(kept)
  force(average)
  function(x, na.rm = FALSE, dims = 1, ..., .ctx) {
    dims <- count_within(dims, 1, length(dim(x)) - 1)
    if (...length() > 0 || is.null(dims)) {
      return(NULL)
    }
    na.rm <- check_flag(na.rm, "na.rm", .ctx)
    if (is_sparse(x)) {
      sparse_totals(x, kept, average, na.rm, .ctx)
    } else if (is_numbers(x)) {
      dense_totals(as_operand(x, .ctx), seq_len(dims), kept, average, na.rm, .ctx)
    }
  }
}

dense_totals <- function(x, leading, kept, average, na.rm, .ctx) {
  sizes <- c(prod(dim(x)[leading]), prod(dim(x)[-leading]))
  totals <- axis_totals(x, if (kept == 1) c(sizes, 1) else c(1, sizes), average, na.rm, .ctx)
  axes <- if (kept == 1) leading else -leading
  shape <- margin_shape(dim(x)[axes], axis_labels(x)[axes])
  reshape_to(in_precision_of(totals, x, .ctx), shape, .ctx)
}

# One axis makes a vector.
margin_shape <- function(dim, labels) {
  if (length(dim) == 1) new_shape(names = labels[[1]]) else new_shape(dim, labels)
}

device_complete_cases <- function(..., .ctx) {
  sides <- lapply(list(...), matrix_operand, .ctx)
  if (have_same_rows(sides)) is_complete_row(sides, .ctx)
}

have_same_rows <- function(sides) {
  !any(vapply(sides, is.null, NA)) && are_all_same(vapply(sides, nrow, 0))
}

is_complete_row <- function(sides, .ctx) {
  Reduce(`+`, lapply(sides, function(x) axis_sums(is.na(x), c(dim(x), 1), .ctx))) == 0
}

# One value for each column of `x`, as often as that has rows.
down_columns <- function(values, x, .ctx) {
  cpp_repeat(values, nrow(x), length(x), new_shape(), .ctx)
}

# A second pass removes the rounding of the first, so that a constant column has no deviations.
exact_column_means <- function(x, na.rm, .ctx) {
  mean_of <- function(values) axis_totals(values, c(1, dim(x)), TRUE, na.rm, .ctx)
  corrected_mean(mean_of(x), function(rough) mean_of(x - down_columns(rough, x, .ctx)), .ctx)
}

corrected_mean <- function(rough, correction_for, .ctx) {
  in_memory(choose_by(is.finite(rough), rough + correction_for(rough), rough, .ctx))
}

declare(
  c("colMeans", "colSums", "rowMeans", "rowSums"),
  topic = "Rows and columns",
  version = col_sums_version(1 + startsWith(name, "col"), endsWith(name, "Means")),
  needs = "an array of numbers with more axes than `dims`"
)
declare(
  "complete.cases", "stats",
  topic = "Rows and columns", version = device_complete_cases,
  needs = "vectors or matrices of numbers, with the same number of rows"
)
