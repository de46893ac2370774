# merge() of data frames, with R's order of the rows.
#
# R numbers each key by its first row in `x`, sorts both sides by those numbers, and pairs the rows
# of each key with `y` running fastest. Its sort is Shell's, which is not stable, so the order within
# a key depends on all the other rows. The device takes the same passes.

# Shell's sort of whole `keys` from 0 to `highest`, with Knuth's gaps 1, 4, 13 and so on. A pass
# sorts each chain of elements that lie a gap apart, and keeps ties there in their order.
shell_order <- function(keys, highest, .ctx) {
  size <- length(keys)
  gap <- 1
  while (gap <= size %/% 9) gap <- 3 * gap + 1
  order <- counting(size)
  keys <- keys + 1
  while (gap > 0) {
    rank <- floor(cpp_positions(size, .ctx) / gap)
    chain <- cpp_positions(size, .ctx) - rank * gap
    by_chain <- cpp_order_by(list(chain + 1, keys), c(gap, highest + 1), TRUE, .ctx)
    start <- chain * (size %/% gap) + compute("pmin", FALSE, chain, size %% gap, .ctx = .ctx)
    moved <- in_memory(cpp_take(by_chain, start + rank + 1, .ctx))
    keys <- in_memory(cpp_take(keys, moved, .ctx))
    order <- in_memory(cpp_take(order, moved, .ctx))
    gap <- gap %/% 3
  }
  order
}

# For each side, numbers that are equal where R's keys are. With `are_ranked` they also sort alike.
join_codes <- function(sides, are_ranked, .ctx) {
  is_plain <- function(keys) length(keys) == 1 && is_real(keys[[1]]) && is.null(dim(keys[[1]]))
  if (all(vapply(sides, is_plain, NA))) {
    return(lapply(sides, function(keys) cpp_codes(keys[[1]])))
  }
  tuples <- lapply(sides, distinct_rows, .ctx)
  if (any(lengths(tuples) == 0)) {
    return(NULL)
  }
  labels <- tuple_labels(lapply(tuples, `[[`, "values"))
  all <- c(labels[[1]], labels[[2]])
  known <- if (are_ranked) all[sort.list(all)] else all
  lapply(1:2, function(k) in_memory(cpp_take(match(labels[[k]], known), tuples[[k]]$places, .ctx)))
}

# A data frame of the distinct rows of `columns` as its `values`, and each row's `places` in it.
distinct_rows <- function(columns, .ctx) {
  keys <- matching_keys(columns, .ctx)
  places <- NULL
  for (key in keys) {
    own <- device_match(key, key, .ctx = .ctx) + 0
    if (!is.null(places)) own <- in_memory(own + (places - 1) * length(own))
    places <- in_memory(if (is.null(places)) own else device_match(own, own, .ctx = .ctx))
  }
  if (is.null(places) || (length(keys) > 1 && length(places) > 2^26)) {
    return(NULL)
  }
  is_first <- places == counting(length(places))
  firsts <- new_rows(counting(length(places))[is_first], length(places))
  values <- lapply(columns, function(column) as_host(pick_column(unname(column), firsts, .ctx)))
  list(
    values = list2DF(stats::setNames(values, seq_along(values))),
    places = cpp_take(cumsum(is_first), places, .ctx)
  )
}

# What R compares: one key as it is, but a factor by its labels; and several as one text.
tuple_labels <- function(frames) {
  if (length(frames[[1]]) == 1) {
    labels <- lapply(frames, function(x) if (is.factor(x[[1]])) as.character(x[[1]]) else x[[1]])
    if (identical(oldClass(labels[[1]]), oldClass(labels[[2]])) &&
        is.character(labels[[1]]) == is.character(labels[[2]])) {
      return(labels)
    }
    leave_to_r("The keys of merge() are of different kinds.")
  }
  texts <- do.call(paste, c(unname(rbind(frames[[1]], frames[[2]])), sep = "\r"))
  split(texts, rep(1:2, vapply(frames, nrow, 0)))
}

# For each side, its rows' `keys` from 1 to `count`, or 0 with no partner, and the keys' `sizes`.
matched_keys <- function(codes, .ctx) {
  firsts <- lapply(codes, function(own) in_memory(device_match(own, codes[[1]], 0L, .ctx = .ctx)))
  is_shared <- cpp_tally(firsts[[2]], length(codes[[1]]), .ctx) > 0
  numbers <- in_memory(cumsum(is_shared) * is_shared)
  count <- sum(is_shared)
  lapply(firsts, function(first) {
    keys <- in_memory(replace_missing(cpp_take(numbers, first, .ctx), 0L, .ctx))
    sizes <- cpp_tally(keys, max(count, 1), .ctx)
    list(keys = keys, count = count, sizes = sizes, alone = length(keys) - sum(sizes))
  })
}

# For each side, the rows of all the pairs, and those that are `alone`.
paired_rows <- function(sides, pairs, .ctx) {
  layout <- ragged_layout(sides[[1]]$sizes * sides[[2]]$sizes, pairs)
  owners <- in_memory(layout$owners)
  place <- counting(pairs) - cpp_take(layout$starts, owners, .ctx) - 1
  partners <- cpp_take(sides[[2]]$sizes, owners, .ctx)
  ranks <- list(floor(place / partners), place - floor(place / partners) * partners)
  Map(side = sides, rank = ranks, function(side, rank) {
    order <- if (max(side$sizes, side$alone * side$keeps_alone) > 1) {
      shell_order(side$keys, side$count, .ctx)
    } else {
      cpp_order_by(list(side$keys + 1), side$count + 1, TRUE, .ctx)
    }
    starts <- cumsum(side$sizes) - side$sizes + side$alone
    list(
      paired = in_memory(cpp_take(order, cpp_take(starts, owners, .ctx) + rank + 1, .ctx)),
      alone = cpp_repeat(order, 1, side$alone * side$keeps_alone, new_shape(), .ctx)
    )
  })
}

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
  extents <- if (is.data.frame(x) && is.data.frame(y)) c(frame_rows_in(x), frame_rows_in(y)) else 0
  keys <- if (min(extents) > 0) list(key_columns(by.x, x), key_columns(by.y, y))
  is_cross <- identical(keys, list(integer(), integer()))
  if (is.null(keys) ||
      !is_worth(if (is_cross) min(prod(extents), 2^31) else max(extents), 2000, .ctx)) {
    return(NULL)
  }
  frames <- list(x, y)
  is_usual <- base::all(
    length(keys[[1]]) == length(keys[[2]]), is_cross || length(keys[[1]]) > 0,
    are_flags(all.x, all.y, sort), ...names() %in% c("no.dups", "suffixes"),
    ...length() == length(...names()),
    vapply(
      c(unclass(x), unclass(y)), function(column) is.atomic(column) && is.null(dim(column)), NA
    )
  )
  like_r <- function(x, y) merge(x, y, by.x = by.x, by.y = by.y, all.x = all.x, all.y = all.y, ...)
  if (is_usual && (is_cross || sorts_as_r_does(.ctx))) {
    join_frames(frames, keys, c(all.x, all.y) & !is_cross, sort && !is_cross, like_r, .ctx)
  }
}

# ?merge leaves the order within a key unspecified, so another version of R may change it.
sorts_as_r_does <- function(.ctx) {
  if (is.null(the$has_shell_order)) {
    keys <- c(1:3, (1:47)^2 %% 7 %% 3 + 1)
    theirs <- merge(data.frame(keys, row = 1:50), data.frame(keys = 1:3))$row
    the$has_shell_order <- base::all(theirs == as_host(shell_order(as_gpu(keys), 3, .ctx)))
  }
  if (!the$has_shell_order) decline(.ctx, "this version of R has another order of the rows")
  the$has_shell_order
}

join_frames <- function(frames, keys, keeps_alone, sorts, like_r, .ctx) {
  codes <- if (length(keys[[1]]) == 0) {
    lapply(frames, function(x) gpu_fill(1L, frame_rows_in(x)))
  } else {
    join_codes(Map(.subset, frames, keys), sorts && !any(keeps_alone), .ctx)
  }
  if (is.null(codes)) {
    return(NULL)
  }
  sides <- Map(
    function(side, keeps) c(side, keeps_alone = keeps), matched_keys(codes, .ctx), keeps_alone
  )
  pairs <- sum(sides[[1]]$sizes * sides[[2]]$sizes)
  alone <- vapply(sides, function(side) side$alone * side$keeps_alone, 0)
  refusal <- refuse_large_join(pairs + sum(alone), frames, length(keys[[1]]), .ctx)
  if (!is.null(refusal) || pairs == 0) {
    return(if (pairs == 0) decline(.ctx, "no rows match") else refusal)
  }
  if (sorts && any(keeps_alone) && !any(alone > 0)) {
    return(join_frames(frames, keys, c(FALSE, FALSE), sorts, like_r, .ctx))
  }
  rows <- if (length(keys[[1]]) == 0) {
    crossed_rows(lengths(codes))
  } else {
    paired_rows(sides, pairs, .ctx)
  }
  if (sorts && !any(alone > 0)) {
    order <- cpp_order_by(list(cpp_take(codes[[1]], rows[[1]]$paired, .ctx)), 0, TRUE, .ctx)
    for (k in 1:2) rows[[k]]$paired <- cpp_take(rows[[k]]$paired, order, .ctx)
  }
  joined_frame(frames, keys, rows, sorts && any(alone > 0), like_r, .ctx)
}

crossed_rows <- function(extents) {
  layout <- even_layout(extents[2], extents[1])
  lapply(list(slice_places(layout), slice_owners(layout)), function(x) {
    list(paired = x, alone = numeric())
  })
}

# A last step that raises the error, if neither the device nor R could hold the result.
refuse_large_join <- function(rows, frames, shared, .ctx) {
  columns <- c(unclass(frames[[1]]), unclass(frames[[2]]))
  widths <- vapply(columns, function(x) if (is.integer(x) || is.logical(x)) 4 else 8, 0)
  bytes <- rows * sum(widths) * (1 - shared / length(columns))
  memory <- gpu_memory()
  # Each needs about three times the result while it works.
  room <- max(
    cpp_host_memory(), min(memory$limit - memory$used, memory$free + memory$reserved - memory$used)
  )
  if (rows > .Machine$integer.max || 3 * bytes + 16 * rows > room) {
    message <- sprintf(
      "The result of merge() would have %s rows and take %s, which is too much for the memory. Do keys repeat on both sides?",
      format_count(rows), format_bytes(bytes)
    )
    call <- .ctx$call
    function() abort("out_of_memory", message, call)
  }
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
  others <- Map(function(x, own) .subset(x, setdiff(seq_along(x), own)), frames, keys)
  columns <- c(
    pick(shared, sources, max(lengths(shared), 1)), pick(others[[1]], places[[1]], extents[1]),
    pick(others[[2]], places[[2]], extents[2])
  )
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
