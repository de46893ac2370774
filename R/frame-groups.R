# Equal rows of data frames: duplicated(), unique(), split() and aggregate().

# A gpu_array that has equal numbers where `column` has equal elements, or NULL.
matching_key <- function(column, .ctx) {
  if (!is.null(dim(column))) {
    NULL
  } else if (is_real(column) || is_coded(column)) {
    cpp_codes(column)
  } else if (is.character(column) && !is.object(column)) {
    found <- distinct_of(column, .ctx)
    cpp_take(match(found$values, found$values), found$places, .ctx)
  }
}

matching_keys <- function(columns, .ctx) {
  keys <- lapply(unname(columns), matching_key, .ctx)
  if (!any(vapply(keys, is.null, NA))) {
    return(keys)
  }
  decline(.ctx, "a key is not numbers, text, a factor or dates")
}

# nolint start: object_name_linter. The argument's name is R's.
repeated_rows <- function(x, incomparables = FALSE, fromLast = FALSE, .ctx) {
  # nolint end
  columns <- if (is_plain_frame(x)) unclass(x) else if (is_coded(x)) list(x)
  is_usual <- !is.null(columns) && isFALSE(incomparables) && is_flag(fromLast)
  keys <- if (is_usual && is_worth(NROW(x), 200, .ctx)) matching_keys(columns, .ctx)
  if (!is.null(keys)) {
    cpp_duplicated(concatenate(keys, FALSE, .ctx), length(keys), fromLast, new_shape(), .ctx)
  }
}

for_objects("duplicated", repeated_rows)
for_objects("anyDuplicated", function(x, ..., .ctx) {
  marks <- if (...length() == 0) repeated_rows(x, .ctx = .ctx)
  if (!is.null(marks)) (if (any(marks)) gpu_which_max(marks) else 0L)
})
for_objects("unique", function(x, ..., .ctx) {
  marks <- repeated_rows(x, ..., .ctx = .ctx)
  if (is.null(marks)) {
    NULL
  } else if (is_coded(x)) {
    model <- unique(with_kind_of(vector(typeof(x), 1) + 1L, x))
    column_with(cpp_codes(x)[!marks], attributes(model), .ctx)
  } else {
    pick_rows(x, rows_for(!marks, NROW(x), .ctx), .ctx)
  }
})

split_frame <- function(x, f, drop = FALSE, .ctx) {
  extent <- if (is_plain_frame(x) && is_flag(drop) && !is.language(f)) frame_rows_in(x) else 0
  crossed <- if (is_worth(extent, 30, .ctx)) {
    cross_coded(if (is.list(f)) f else list(f), extent, .ctx)
  }
  if (is.null(crossed) || 100 * extent / crossed$cells < min(least_placed(), extent)) {
    return(decline(.ctx, "its groups are short, or are not of one length"))
  }
  labels <- levels(interaction(lapply(crossed$levels, function(x) factor(NULL, x, exclude = NULL))))
  groups <- if (length(labels) == crossed$cells) grouped(crossed, .ctx)
  if (is.null(groups)) {
    return(NULL)
  }
  sizes <- replace(numeric(crossed$cells), as_host(groups$codes), as_host(groups$layout$sizes))
  order <- in_memory(as_type(groups$order, "integer", .ctx))
  # Each column goes to the device once.
  is_wanted <- function(column) is_picked_on_device(column, list(count = extent, extent = extent))
  x <- map_items(x, function(column) {
    if (is_wanted(column) && !is_gpu(column)) cpp_as_placed(column, column) else column
  })
  piece <- function(end, size) {
    rows <- new_rows(order[seq.int(end - size + 1, length.out = size)], extent)
    rows$may_repeat <- FALSE
    pick_rows(x, rows, .ctx)
  }
  stats::setNames(Map(piece, cumsum(sizes), sizes), labels)[sizes > 0 | !drop]
}

for_objects("split", split_frame)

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
  extent <- if (is.data.frame(x) && is.list(by) && length(x) > 0) frame_rows_in(x) else 0
  if (!is_worth(extent, 2000, .ctx)) {
    return(NULL)
  }
  is_key <- function(key) length(key) == extent && is.null(dim(key))
  is_usual <- all(length(by) > 0, vapply(by, is_key, NA), isTRUE(simplify), isTRUE(drop))
  parts <- if (is_usual) lapply(rev(unname(as.list(by))), coded, .ctx)
  groups <- if (is_usual && all(lengths(parts) > 0)) grouped_rows(parts, .ctx)
  f <- if (!is.null(groups)) function_named(FUN, .ctx)
  values <- list()
  for (column in if (!is.null(f)) unclass(x)) {
    values <- c(values, list(summarise_groups(column, f, groups, environment(), .ctx)))
    if (is.null(values[[length(values)]])) break
  }
  if (length(values) == length(x) && all(lengths(values) > 0)) {
    aggregated(x, by, values, new_rows(groups$firsts, extent), .ctx)
  }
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
  if (is.null(batch) || is_ragged(batch$layout) || !is.null(batch$tags)) {
    return(decline(.ctx, "its function's values differ in number or in names between groups"))
  }
  layout <- even_layout(batch$layout$count, batch$layout$width, across = TRUE)
  shape <- if (layout$width > 1) {
    new_shape(c(layout$count, layout$width), labels_if_any(NULL, batch$labels))
  }
  in_memory(reshape_to(values_in(batch, layout), c(shape, new_shape())[1:3], .ctx))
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
    if (name == "aggregate.formula") "always" else "long", class = "restored"
  ),
  data = if (name != "aggregate.formula") "x", generic = "aggregate"
)
