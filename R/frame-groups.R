# Equal rows of data frames: duplicated(), unique() and split().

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
  is_usual <- is_plain_frame(x) && is_flag(drop) && !is.language(f)
  if (!is_usual || !is_worth(frame_rows_in(x), 30, .ctx)) {
    return(NULL)
  }
  extent <- frame_rows_in(x)
  crossed <- cross_coded(if (is.list(f)) f else list(f), extent, .ctx)
  if (!isTRUE(100 * extent / crossed$cells >= min(least_placed(), extent))) {
    return(decline(.ctx, "its groups are short, or are not of one length"))
  }
  labels <- levels(interaction(lapply(crossed$levels, function(x) factor(NULL, x, exclude = NULL))))
  groups <- if (length(labels) == crossed$cells) grouped(crossed, .ctx)
  if (!is.null(groups)) {
    sizes <- replace(numeric(crossed$cells), as_host(groups$codes), as_host(groups$layout$sizes))
    stats::setNames(frame_pieces(x, groups$order, sizes, .ctx), labels)[sizes > 0 | !drop]
  }
}

# The rows of `x` in this `order`, cut into frames of these `sizes`.
frame_pieces <- function(x, order, sizes, .ctx) {
  extent <- frame_rows_in(x)
  order <- in_memory(as_type(order, "integer", .ctx))
  # Each column goes to the device once.
  x <- map_items(x, function(column) {
    is_wanted <- is_picked_on_device(column, list(count = extent, extent = extent))
    if (is_wanted && !is_gpu(column)) cpp_as_placed(column, column) else column
  })
  Map(end = cumsum(sizes), size = sizes, function(end, size) {
    rows <- new_rows(order[seq.int(end - size + 1, length.out = size)], extent)
    rows$may_repeat <- FALSE
    pick_rows(x, rows, .ctx)
  })
}

for_objects("split", split_frame)
