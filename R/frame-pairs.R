# The pairs of rows that merge() joins, in R's order.
#
# R numbers each key by its first row in `x`, sorts both sides by those numbers, and pairs the rows
# of each key with `y` running fastest. Its sort is Shell's, which is not stable, so the order
# within a key depends on all the other rows. The device takes the same passes.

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
  labels <- tuple_labels(lapply(tuples, `[[`, "values"))
  known <- unique(c(labels[[1]], labels[[2]]))
  if (are_ranked) known <- known[order(collated_ranks(known))]
  lapply(1:2, function(k) in_memory(cpp_take(match(labels[[k]], known), tuples[[k]]$places, .ctx)))
}

# A data frame of the distinct rows of `columns` as its `values`, and each row's `places` in it.
distinct_rows <- function(columns, .ctx) {
  keys <- matching_keys(columns, .ctx)
  # A pair of rows' numbers must fit in a double.
  if (is.null(keys) || (length(keys) > 1 && length(keys[[1]]) > 2^26)) {
    leave_to_r("A key of merge() is not numbers, text, a factor or dates, or several are too long.")
  }
  places <- NULL
  for (key in keys) {
    own <- device_match(key, key, .ctx = .ctx) + 0
    if (!is.null(places)) own <- in_memory(own + (places - 1) * length(own))
    places <- in_memory(if (is.null(places)) own else device_match(own, own, .ctx = .ctx))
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

# ?merge leaves the order within a key unspecified, so another version of R may change it.
sorts_as_r_does <- function(.ctx) {
  if (is.null(the$has_shell_order)) {
    keys <- c(1:3, (1:47)^2 %% 7 %% 3 + 1)
    theirs <- merge(data.frame(keys, row = 1:50), data.frame(keys = 1:3))$row
    the$has_shell_order <- all(theirs == as_host(shell_order(as_gpu(keys), 3, .ctx)))
  }
  if (!the$has_shell_order) decline(.ctx, "this version of R has another order of the rows")
  the$has_shell_order
}
