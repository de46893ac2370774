# `[`, replace() and append() of a plain vector, where R would dispatch on that alone.

# `x` goes to the device, unless a few subscripts are less to move.
device_subset <- function(x, ..., drop = TRUE, .ctx) {
  subscripts <- arguments(...)
  sizes <- vapply(Filter(is_gpu, subscripts[!cpp_gaps(subscripts)]), length, 0)
  least <- if (length(x) < large_length) 0 else min(large_length, length(x) / 64)
  # R takes named subscripts by their places.
  if (any(sizes >= least) && is_numbers(x) && !"x" %in% names(.ctx$call)) {
    pick(as_operand(x, .ctx), subscripts, missing(drop) || !is_false(drop), .ctx)
  }
}

placed_subset <- function(x, ..., drop = TRUE, .ctx) {
  if (!"x" %in% names(.ctx$call)) {
    pick(cpp_with_class(x), arguments(...), missing(drop) || !is_false(drop), .ctx)
  }
}

declare(
  "[",
  topic = "Totals and joins", alone = TRUE, version = device_subset, when = "later",
  otherwise = "R", placed = placed_subset, batch = batch_subset
)

device_replace <- function(x, list, values, .ctx) {
  if (is_numbers(x)) assign_any(as_operand(x, .ctx), base::list(list), values, .ctx)
}

declare("replace", topic = "Totals and joins", version = device_replace, first = "values")
declare(
  "append",
  topic = "Totals and joins", version = r_code_version(name), first = c("x", "after")
)
