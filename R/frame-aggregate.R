# aggregate() of a data frame, whose function runs on all the groups at once, as a batch.

# The `order` that brings equal keys together, and leaves out the rows in which one is missing; the
# groups' `layout` in that order; and their `firsts` rows. `parts` are coded(), the slowest first.
grouped_rows <- function(parts, .ctx) {
  codes <- lapply(parts, function(part) in_memory(part$codes))
  bounds <- vapply(parts, function(part) length(part$levels), 0)
  is_missing <- Reduce(`|`, lapply(codes, is.na))
  members <- length(is_missing) - sum(is_missing)
  if (members == 0) {
    return(NULL)
  }
  codes[[1]] <- choose_by(is_missing, bounds[1] + 1, codes[[1]], .ctx)
  keys <- lapply(codes, replace_missing, 1L, .ctx)
  order <- cpp_repeat(cpp_order_by(keys, bounds + 1, TRUE, .ctx), 1, members, new_shape(), .ctx)
  changes <- lapply(keys, function(key) starts_run(in_memory(cpp_take(key, order, .ctx)), .ctx))
  starts <- in_memory(counting(members)[Reduce(`|`, changes)])
  sizes <- replace_missing(shifted(starts, 1), members + 1, .ctx) - starts
  list(
    order = order, layout = ragged_layout(sizes, members), firsts = cpp_take(order, starts, .ctx)
  )
}

# nolint start: object_name_linter. The argument's name is R's.
aggregate_frame <- function(x, by, FUN, ..., simplify = TRUE, drop = TRUE, .ctx) {
  # nolint end
  extent <- if (is.data.frame(x) && length(x) > 0) frame_rows_in(x) else 0
  is_usual <- is_worth(extent, 2000, .ctx) && all(is.list(by), isTRUE(simplify), isTRUE(drop))
  groups <- if (is_usual) groups_by(by, extent, .ctx)
  f <- if (!is.null(groups)) function_named(FUN, .ctx)
  values <- if (!is.null(f)) {
    lapply(unname(unclass(x)), summarise_groups, f, groups, environment(), .ctx)
  }
  if (length(values) > 0 && all(lengths(values) > 0)) {
    aggregated(x, by, values, new_rows(groups$firsts, extent), .ctx)
  }
}

# The last of the keys varies slowest.
groups_by <- function(keys, extent, .ctx) {
  is_key <- function(key) length(key) == extent && is.null(dim(key))
  parts <- if (all(vapply(keys, is_key, NA))) lapply(rev(unname(as.list(keys))), coded, .ctx)
  if (length(parts) > 0 && all(lengths(parts) > 0)) grouped_rows(parts, .ctx)
}

# One value for each group, or a matrix with a row for each.
summarise_groups <- function(column, f, groups, frame, .ctx) {
  if (identical(unmasked(f), length) && is.null(dim(column))) {
    return(as_type(groups$layout$sizes, "integer", .ctx))
  }
  if (!is_real(column) || !is.null(c(dim(column), names(column)))) {
    return(decline(.ctx, "a column to summarise is not plain numbers"))
  }
  batch <- run_on_batch(f, group_batch(column, groups, .ctx), frame, .ctx)
  if (!is.null(batch)) row_for_each_slice(batch, .ctx)
}

row_for_each_slice <- function(batch, .ctx) {
  if (is_ragged(batch$layout) || !is.null(batch$tags)) {
    return(decline(.ctx, "its function's values differ in number or in names between groups"))
  }
  layout <- even_layout(batch$layout$count, batch$layout$width, across = TRUE)
  shape <- new_shape(c(layout$count, layout$width), labels_if_any(NULL, batch$labels))
  values <- values_in(batch, layout)
  in_memory(reshape_to(values, if (layout$width > 1) shape else new_shape(), .ctx))
}

# R names the columns, from a stand-in.
aggregated <- function(x, by, values, firsts, .ctx) {
  zeros <- function(x) lapply(x, function(column) 0)
  model <- stats::aggregate(list2DF(zeros(x)), zeros(by), sum)
  keys <- lapply(unname(as.list(by)), function(key) pick_column(unname(key), firsts, .ctx))
  frame_like(c(keys, values), model, .set_row_names(firsts$count))
}

for_objects("aggregate.data.frame", aggregate_frame)
declare(
  "aggregate", "stats",
  topic = "Data frames",
  needs = "keys that are vectors of the data's length, and the default `simplify` and `drop`"
)
declare(
  c("aggregate.data.frame", "aggregate.default", "aggregate.formula"), "stats",
  placed_code = code_rule(
    if (name == "aggregate.formula") "named" else "long", cost = 1000, class = "restored"
  ),
  data = if (name != "aggregate.formula") "x", generic = "aggregate"
)
