# merge() of data frames, from the rows that R/frame-pairs.R pairs.

# NULL unless `by` names or numbers distinct columns.
key_columns <- function(by, x) {
  places <- if (is.character(by)) {
    match(by, names(x))
  } else if (is.numeric(by)) {
    match(by, seq_along(x))
  }
  is_clear <- !anyNA(places) && !anyDuplicated(places) && !anyDuplicated(names(x)) &&
    !"row.names" %in% by
  if (length(by) == 0) integer() else if (is_clear) places
}

# nolint start: object_name_linter. The arguments' names are R's.
merge_frames <- function(x, y, by = intersect(names(x), names(y)), by.x = by, by.y = by,
                         all = FALSE, all.x = all, all.y = all, sort = TRUE, ..., .ctx) {
  # nolint end
  frames <- list(x, y)
  keys <- if (are_flat_frames(frames)) Map(key_columns, list(by.x, by.y), frames)
  is_usual <- base::all(
    length(keys) == 2, !vapply(keys, is.null, NA), diff(lengths(keys)) == 0,
    are_flags(all.x, all.y, sort), sum(...names() %in% c("no.dups", "suffixes")) == ...length()
  )
  if (!is_usual) {
    return(NULL)
  }
  extents <- vapply(frames, frame_rows_in, 0)
  like_r <- function(x, y) merge(x, y, by.x = by.x, by.y = by.y, all.x = all.x, all.y = all.y, ...)
  if (length(keys[[1]]) == 0) {
    if (is_worth(min(prod(extents), 2^31), 2000, .ctx)) cross_frames(frames, extents, like_r, .ctx)
  } else if (is_worth(max(extents), 2000, .ctx) && sorts_as_r_does(.ctx)) {
    join_frames(frames, keys, c(all.x, all.y), sort, like_r, .ctx)
  }
}

# Whether each has rows, and columns that are vectors.
are_flat_frames <- function(frames) {
  is_vector <- function(column) is.atomic(column) && is.null(dim(column))
  all(vapply(frames, function(x) {
    is.data.frame(x) && frame_rows_in(x) > 0 && all(vapply(x, is_vector, NA))
  }, NA))
}

join_frames <- function(frames, keys, keeps_alone, sorts, like_r, .ctx) {
  is_inner_sort <- sorts && !any(keeps_alone)
  codes <- join_codes(Map(.subset, frames, keys), is_inner_sort, .ctx)
  sides <- Map(c, matched_keys(codes, .ctx), keeps_alone = keeps_alone)
  pairs <- sum(sides[[1]]$sizes * sides[[2]]$sizes)
  alone <- sum(vapply(sides, `[[`, 0, "alone")[keeps_alone])
  if (pairs == 0) {
    return(decline(.ctx, "no rows match"))
  }
  # R sorts an outer join as an inner one if every row has a partner.
  if (all(sorts, !is_inner_sort, alone == 0)) {
    return(join_frames(frames, keys, c(FALSE, FALSE), sorts, like_r, .ctx))
  }
  unless_too_large(pairs + alone, frames, keys, .ctx, {
    rows <- paired_rows(sides, pairs, .ctx)
    if (is_inner_sort) {
      order <- cpp_order_by(list(cpp_take(codes[[1]], rows[[1]]$paired, .ctx)), 0, TRUE, .ctx)
      for (k in 1:2) rows[[k]]$paired <- cpp_take(rows[[k]]$paired, order, .ctx)
    }
    joined_frame(frames, keys, rows, sorts && !is_inner_sort, like_r, .ctx)
  })
}

cross_frames <- function(frames, extents, like_r, .ctx) {
  keys <- list(integer(), integer())
  unless_too_large(prod(extents), frames, keys, .ctx, {
    layout <- even_layout(extents[2], extents[1])
    rows <- lapply(list(slice_places(layout), slice_owners(layout)), function(paired) {
      list(paired = paired, alone = numeric())
    })
    joined_frame(frames, keys, rows, FALSE, like_r, .ctx)
  })
}

# The `result`, or else a last step that raises the error, if neither the device nor R could hold
# so many rows.
unless_too_large <- function(rows, frames, keys, .ctx, result) {
  columns <- c(unclass(frames[[1]]), other_columns(frames[[2]], keys[[2]]))
  bytes <- rows * sum(vapply(columns, function(x) if (is.integer(x) || is.logical(x)) 4 else 8, 0))
  memory <- gpu_memory()
  on_device <- min(memory$limit, memory$free + memory$reserved) - memory$used
  # Either needs the rows' positions, and about three times the result, while it works.
  if (rows <= .Machine$integer.max && 3 * bytes + 16 * rows <= max(cpp_host_memory(), on_device)) {
    return(result)
  }
  message <- sprintf(
    "The result would have %s rows and take %s, which is too much for the memory. %s",
    format_count(rows), format_bytes(bytes), "Do keys repeat on both sides?"
  )
  function() abort("out_of_memory", message, .ctx$call)
}

other_columns <- function(x, keys) {
  .subset(x, setdiff(seq_along(x), keys))
}

# R merges one row of each kind, which gives the names, the types and the levels.
joined_frame <- function(frames, keys, rows, sorts, like_r, .ctx) {
  extents <- vapply(frames, frame_rows_in, 0)
  samples <- Map(x = frames, own = rows, extent = extents, function(x, own, extent) {
    few <- new_rows(as_gpu(c(own$paired[[1]], if (length(own$alone) > 0) own$alone[[1]])), extent)
    list2DF(lapply(x, function(column) as_host(pick_column(unname(column), few, .ctx))))
  })
  model <- like_r(samples[[1]], samples[[2]])
  gaps <- lapply(rows, function(own) gpu_fill(NA_real_, length(own$alone)))
  places <- list(
    c(rows[[1]]$paired, rows[[1]]$alone, gaps[[2]]), c(rows[[2]]$paired, gaps[[1]], rows[[2]]$alone)
  )
  pick <- function(columns, places, extent) {
    lapply(columns, pick_column, new_rows(places, extent), .ctx)
  }
  shared <- .subset(frames[[1]], keys[[1]])
  sources <- places[[1]]
  if (length(rows[[2]]$alone) > 0) {
    shared <- Map(
      stacked_key, shared, .subset(frames[[2]], keys[[2]]), .subset(model, seq_along(shared))
    )
    sources <- choose_by(is.na(sources), places[[2]] + extents[1], sources, .ctx)
  }
  if (sorts) {
    by <- lapply(unname(shared), function(key) {
      cpp_take(ordering_key(key, "shell", .ctx), sources, .ctx)
    })
    order <- cpp_order_by(by, numeric(length(by)), TRUE, .ctx)
    sources <- cpp_take(sources, order, .ctx)
    places <- lapply(places, cpp_take, order, .ctx)
  }
  others <- Map(other_columns, frames, keys)
  columns <- c(
    pick(shared, sources, max(lengths(shared), 1)), pick(others[[1]], places[[1]], extents[1]),
    pick(others[[2]], places[[2]], extents[2])
  )
  kinds <- function(columns) unname(lapply(columns, function(x) list(typeof(x), kind_of(x))))
  if (!identical(kinds(columns), kinds(model))) {
    return(decline(.ctx, "R changes the type or the attributes of a column"))
  }
  frame_like(lapply(columns, unname), model, .set_row_names(length(places[[1]])))
}

# The keys of both sides, end to end, as a column like `model`.
stacked_key <- function(x, y, model) {
  if (!identical(class(plain_model(x)), class(plain_model(y))) && !(is_real(x) && is_real(y))) {
    leave_to_r("The keys of merge() are of different kinds.")
  }
  if (is.character(x)) {
    return(c(x, y))
  }
  codes <- lapply(list(x, y), function(key) {
    if (is.factor(key)) {
      cpp_take(match(levels(key), levels(model)), cpp_codes(key), NULL)
    } else {
      cpp_codes(key)
    }
  })
  values <- concatenate(codes, FALSE, NULL)
  if (is_gpu(x)) values else `attributes<-`(cpp_as_placed(values, NULL), kind_of(model))
}

for_objects("merge.data.frame", merge_frames)
declare(
  "merge",
  topic = "Data frames",
  needs = "columns that are vectors, keys that are columns, and no `incomparables`"
)
declare("merge.data.frame", generic = "merge")
