# The bridge turns numbers and logicals into positions. Names live on the host, so a subscript that
# meets them goes through R's own `[`, on an array of positions that takes no memory. That gives R's
# attributes and errors too.

# A factor counts by its codes.
is_index <- function(subscript) {
  switch(typeof(subscript), integer = , double = , logical = , `NULL` = TRUE, FALSE)
}

positions_of <- function(x) {
  shape <- attributes(x)[names(attributes(x)) %in% c("dim", "dimnames", "names")]
  # Written as an assignment, this would make R expand the sequence.
  `attributes<-`(seq_len(length(x)), shape)
}

pick_positions <- function(generic, x, others, .ctx) {
  call_on_host(generic, c(list(positions_of(x)), as_host(others)), .ctx)
}

# That of x[[...]].
position_of_element <- function(x, subscripts, .ctx) {
  index <- if (length(subscripts) == 1 && is.numeric(subscripts[[1]])) subscripts[[1]]
  if (is_plain_scalar(index) && isTRUE(index >= 1 && index <= length(x))) {
    as.vector(index)
  } else {
    pick_positions("[[", x, subscripts, .ctx)
  }
}

# Whether picking names by `subscript`, from an axis of this `extent`, would download or take long.
is_long_index <- function(subscript, extent) {
  is_real(subscript) && length(subscript) > 1 && is.null(dim(subscript)) &&
    (has_node(subscript) || min(length(subscript), extent) >= large_length)
}

# The `count` names that `subscript` picks, which R makes only if they are read.
picked_names <- function(names, subscript, count, of_vector = TRUE) {
  subscript <- cpp_as_placed(subscript, NULL)
  if (is.logical(subscript) && count == length(names) && isTRUE(all(cpp_codes(subscript)))) {
    return(names)
  }
  in_memory(subscript)
  deferred_names(if (of_vector) names_at else `[`, names, subscript, count)
}

# The `count` names that pick(names, subscript) gives. The subscript must not change.
deferred_names <- function(pick, names, subscript, count) {
  cpp_defer_text(as.call(list(make_names, pick, names, subscript)), count)
}

# Names live on the host, so reading their subscript is no fallback.
make_names <- function(pick, names, subscript) {
  recorded <- the$fallbacks
  the$fallbacks <- NULL
  on.exit(the$fallbacks <- recorded)
  pick(names, subscript)
}

names_at <- function(names, subscript) {
  names(stats::setNames(logical(length(names)), names)[subscript])
}

# The subscripts of x[i, j, ...] as the bridge takes them, and the dimnames that they pick.
resolve_axes <- function(x, subscripts, .ctx, with_labels = TRUE) {
  labels <- axis_labels(x)
  gaps <- cpp_gaps(subscripts)
  for (k in seq_along(subscripts)[!gaps]) {
    if (is_index(subscripts[[k]]) && (!with_labels || is.null(labels[[k]]))) next
    if (is_long_index(subscripts[[k]], dim(x)[k])) {
      count <- length(cpp_pick_elements(counting(dim(x)[k]), subscripts[[k]], .ctx))
      labels[k] <- list(if (count > 0) picked_names(labels[[k]], subscripts[[k]], count, FALSE))
      next
    }
    axis <- `attributes<-`(
      seq_len(dim(x)[k]),
      list(dim = c(dim(x)[k], 1L), dimnames = if (!is.null(labels)) list(labels[[k]], NULL))
    )
    found <- as_if_called(.ctx, axis[as_host(subscripts[[k]]), 1, drop = FALSE])
    subscripts[[k]] <- as.vector(found)
    if (!is.null(labels)) labels[k] <- list(rownames(found))
  }
  list(subscripts = subscripts, labels = labels)
}

# Where x[wanted] <- value writes, and the names of the elements that it appends.
resolve_names <- function(x, wanted) {
  never_equal <- c("", NA)
  positions <- match(wanted, names(x), incomparables = never_equal)
  appended <- is.na(positions) & !duplicated(wanted, incomparables = never_equal)
  positions[appended] <- length(x) + seq_len(sum(appended))
  repeated <- is.na(positions)
  positions[repeated] <- positions[match(wanted[repeated], wanted)]
  list(positions = positions, appended = as.vector(wanted[appended]))
}

# The bridge calls these two.

refuse_subscript <- function(kind, example, .ctx) {
  cell <- matrix(0)
  as_if_called(.ctx, switch(kind,
    axis = if (length(example) == 1) cell[example, ] else cell[example],
    mask = cell[c(TRUE, TRUE), ],
    rows = cell[t(example)]
  ))
}

compact_sequences <- function() {
  list(1:2, 2^31:(2^31 + 1))
}
