# rowsum().

device_rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE, ..., .ctx) {
  is_usual <- is_numeric_array(x) && length(dim(x)) %in% c(0, 2) && length(x) > 0
  if (!is_usual || !are_flags(reorder, na.rm) || anyNA(group)) {
    return(NULL)
  }
  crossed <- cross_coded(list(group), NROW(x), .ctx)
  groups <- grouped(crossed, .ctx)
  if (!is.null(groups)) {
    x <- device_as_matrix(as_operand(x, .ctx), .ctx = .ctx)
    group_sums(x, groups, crossed$levels[[1]], reorder, na.rm, .ctx)
  }
}

group_sums <- function(x, groups, levels, reorder, na.rm, .ctx) {
  layout <- groups$layout
  values <- reshape_to(x, new_shape(dim(x)), .ctx)[groups$order, , drop = FALSE]
  if (na.rm) values <- replace_missing(values, 0L, .ctx)
  running <- totals_by_runs(values, slice_places(layout) == 1, "sum")
  rows <- counting(layout$count)
  if (!reorder) rows <- cpp_order(cpp_take(groups$order, layout$starts + 1, .ctx), FALSE, .ctx)
  ends <- cpp_take(layout$starts + layout$sizes, rows, .ctx)
  if (is.integer(x) && max(abs(running), 0, na.rm = TRUE) > .Machine$integer.max) {
    # In R, a sum that once overflows stays NA.
    highest <- totals_by_runs(abs(running), slice_places(layout) == 1, "max")
    running <- choose_by(highest > .Machine$integer.max, NA, running, .ctx)
  }
  sums <- in_memory(reshape_to(running, new_shape(dim(x)), .ctx)[ends, , drop = FALSE])
  if (is.integer(x)) sums <- as_type(sums, "integer", .ctx)
  labels <- list(levels[as_host(cpp_take(groups$codes, rows, .ctx))], colnames(x))
  reshape_to(in_precision_of(sums, x, .ctx), new_shape(c(layout$count, ncol(x)), labels), .ctx)
}

declare(
  "rowsum",
  topic = "Groups", version = device_rowsum,
  needs = "a vector or matrix of numbers, and groups with no missing value"
)
