# Subscripts in compiled loops.
#
# A subscript becomes *positions* along an axis: integers from zero, where -1 stands for NA. Numbers
# are guessed to lie within the axis. `picks` on the positions is the subscript itself, where it is
# known, and gives the names.

axis_positions <- function(index, extent, labels) {
  if (isTRUE(index$is_gap)) {
    return(new_vector(plain_type(integer_type), extent, identity, is_cheap = TRUE, is_whole = TRUE))
  }
  index <- if (is_known(index)) named_subscript(index, labels) else varying_name(index, labels)
  positions <- if (is_known(index) && is_known(extent)) known_positions(index, extent)
  if (is.null(positions)) positions <- varying_positions(index, extent)
  c(positions, picks = if (is_literal(index)) list(index$value))
}

# The names of a result must not change between launches, so the subscript is pinned.
named_subscript <- function(index, labels) {
  if (!is.character(index$value)) {
    is_naming <- is.character(labels) && length(index$value) <= 64
    return(if (is_naming) known(pin(index)) else index)
  }
  value <- pin(index)
  if (is.list(labels)) refuse("it subscripts by name where the names may vary")
  if (!all(value %in% labels[nzchar(labels)])) fail_here()
  known(match(value, labels))
}

varying_name <- function(index, labels) {
  if (!identical(index$type, text_type)) {
    return(index)
  }
  if (!is.character(labels) || !all(nzchar(labels))) {
    refuse("it subscripts by name where the names may vary")
  }
  loop_match(index, known(labels))
}

# NULL where some would be NA, or R would refuse them.
known_positions <- function(index, extent) {
  value <- index$value
  if (any(is.object(value), !is.null(dim(value)), !is_real(value))) {
    return(NULL)
  }
  found <- if (pin(derive(is_plain_subscript, index, extent))) {
    derive(function(index) as.integer(index) - 1L, index)
  } else {
    derive(resolved_subscript, index, extent)
  }
  if (!is.null(found$value)) as_numbers(found)
}

is_plain_subscript <- function(index, extent) {
  is.numeric(index) && isTRUE(all(index >= 1 & index <= extent))
}

resolved_subscript <- function(index, extent) {
  positions <- unless_noisy(seq_len(extent)[index] - 1L)
  is_long_mask <- is.logical(index) && length(index) > extent
  if (!anyNA(positions) && !is_long_mask) positions
}

varying_positions <- function(index, extent) {
  index <- as_arithmetic(index, double_type)
  if (index$type == logical_type) {
    return(mask_positions(index, extent))
  }
  if (index$least == logical_type) require_that(op("differ", index$tag, constant(logical_type)))
  key <- guess("positive subscripts")
  if (is.null(key) || (!is.null(index$negated) && !is_scalar(index))) {
    general_positions(index, extent)
  } else if (!is.null(index$negated)) {
    all_positions_but(as_numbers(index$negated), extent, key)
  } else {
    inside_positions(index, extent, key)
  }
}

all_positions_but <- function(index, extent, key) {
  left_out <- inside_position(index, index$reg, extent, key)
  at <- function(k) op("plus", k, op("at_most", left_out, k))
  size <- size_arithmetic("minus", extent, known(1L))
  new_vector(plain_type(integer_type), size, at, is_cheap = TRUE)
}

# A range lies inside if its ends do.
inside_positions <- function(index, extent, key) {
  if (!is.null(index$ends)) {
    for (end in index$ends) inside_position(index, end, extent, key)
    at <- function(k) op("minus", index$at(k), constant(1L))
    return(new_vector(index, index$size, at, is_cheap = TRUE))
  }
  position <- function(reg) inside_position(index, reg, extent, key)
  positions <- map_elements(list(without_shape(index)), plain_type(integer_type), position, TRUE)
  c(positions, level = index$level)
}

inside_position <- function(index, reg, extent, key) {
  whole <- if (index$type == double_type) op("as_count", reg) else reg
  require_that(op("is_inside", whole, size_register(extent)), guess = key)
  op("minus", whole, constant(1L))
}

general_positions <- function(index, extent) {
  picked <- new_array(integer_type, size_arithmetic("most", size_of(index), extent))
  count <- long_op(
    "resolve_subscripts", scratch_copy(index), size_register(size_of(index)), size_register(extent),
    picked
  )
  require_that(op("at_most", constant(0L), count))
  in_array(plain_type(integer_type), varying_size(count, bound_of(extent)), picked, has_na = TRUE)
}

mask_positions <- function(mask, extent) {
  if (!sizes_agree(size_of(mask), extent)) {
    require_that(op("at_most", size_register(size_of(mask)), size_register(extent)))
  }
  mask <- filling(mask, extent)
  kept <- kept_where(extent, integer_type, function(k, keep) {
    flag <- element_of(mask, k)
    when(flag, keep(op("select", op("is_na", flag), constant(-1L), k)))
  })
  c(kept, has_na = TRUE)
}

# The values that visit(k, keep) passes to keep(), for each position below `size`. Of a long vector
# few may be kept, so the array grows as it must.
kept_where <- function(size, type, visit) {
  bound <- if (!is.null(bound_of(size))) derive(min, bound_of(size), known(4096L))
  array <- new_register(
    machine_type_for(type), "local", NULL, if (is.null(bound)) known(16L) else bound
  )
  count <- copy_of(constant(0L))
  keep <- function(value) {
    reserve(array, op("plus", count, constant(1L)))
    store_at(array, count, value)
    increment(count)
  }
  each_position(size, function(k) visit(k, keep))
  in_array(plain_type(type), varying_size(count, bound), array)
}

# The element of `x` at a position that may stand for NA.
element_or_na <- function(x, position) {
  value <- copy_of(missing_constant(x$type))
  when(op("at_most", constant(0L), position), move_to(value, element_of(x, position)))
  value
}

picked_labels <- function(labels, positions) {
  if (is.null(labels) || isTRUE(positions$is_whole)) {
    labels
  } else if (is.character(labels) && !is.null(positions$picks)) {
    labels[positions$picks]
  } else {
    unknown_labels
  }
}

# The positions in `x` that `subscripts` pick, with the shape of the result.
subscript_positions <- function(x, subscripts, drops = TRUE) {
  if (length(subscripts) == 1) {
    if (!is.null(x$extents)) require_no_coordinates(subscripts[[1]], length(x$extents))
    positions <- axis_positions(subscripts[[1]], size_of(x), x$labels)
    note_access(x, list(positions))
    positions$labels <- picked_labels(x$labels, positions)
    return(if (isTRUE(positions$is_whole)) with_shape_of(positions, x) else positions)
  }
  if (length(subscripts) != length(x$extents)) fail_here()
  margins <- if (identical(x$margins, unknown_labels)) {
    rep(list(unknown_labels), length(subscripts))
  } else {
    x$margins
  }
  axes <- lapply(seq_along(subscripts), function(k) {
    without_na(axis_positions(subscripts[[k]], x$extents[[k]], margins[[k]]))
  })
  note_access(x, axes)
  with_shape_of(grid_positions(axes, x$extents), picked_shape(axes, margins, drops))
}

# A matrix with a column for each axis is another kind of subscript.
require_no_coordinates <- function(index, rank) {
  has_extents <- if (is_known(index)) is.matrix(index$value) else length(index$extents) == 2
  if (has_extents && as_numbers(index)$type > logical_type) {
    require_that(op("differ", size_register(as_numbers(index)$extents[[2]]), constant(rank)))
  }
}

without_na <- function(positions) {
  if (isTRUE(positions$has_na)) {
    each_position(positions$size, function(k) {
      require_that(op("at_most", constant(0L), positions$at(k)))
    })
    positions$has_na <- NULL
  }
  positions
}

grid_positions <- function(axes, extents) {
  long <- which(!vapply(axes, is_scalar, NA))
  axes[long] <- lapply(axes[long], if (length(long) > 1) rereadable else identity)
  at <- function(k) {
    position <- NULL
    stride <- constant(1L)
    for (axis in seq_along(axes)) {
      own <- k
      if (axis %in% long[-length(long)]) {
        count <- size_register(axes[[axis]]$size)
        k <- op("over", own, count)
        own <- op("minus", own, op("times", k, count))
      }
      offset <- element_of(axes[[axis]], own)
      position <- if (axis == 1) offset else op("plus", position, op("times", offset, stride))
      stride <- if (axis == 1) {
        size_register(extents[[1]])
      } else if (axis < length(axes)) {
        op("times", stride, size_register(extents[[axis]]))
      }
    }
    position
  }
  if (length(long) == 0) {
    return(typed_scalar(integer_type, at(NULL)))
  }
  size <- Reduce(function(a, b) size_arithmetic("times", a, b), lapply(axes[long], size_of))
  new_vector(
    plain_type(integer_type), size, at, from = axes,
    is_cheap = length(long) == 1 && isTRUE(axes[[long]]$is_cheap)
  )
}

# R drops each axis of one element. A size that the data decide is required not to be 1, where that
# would matter.
picked_shape <- function(axes, margins, drops) {
  labels <- if (!is.null(margins)) Map(picked_labels, margins, axes)
  sizes <- lapply(axes, size_of)
  kept <- which(!vapply(sizes, is_unit_size, NA) | !drops)
  is_telling <- drops & (length(kept) > 1 | !is.null(labels))
  for (size in Filter(Negate(is_known), sizes[kept[is_telling]])) {
    require_that(op("differ", size$reg, constant(1L)))
  }
  if (length(kept) > 1) {
    # R keeps `dimnames` that hold no names.
    is_blank <- !is.null(margins) && all(lengths(margins) == 0)
    margins <- if (is_blank) labels[kept] else kept_margins(labels[kept])
    return(list(extents = sizes[kept], margins = margins))
  }
  given <- Filter(Negate(is.null), if (length(kept) == 1) labels[kept] else labels)
  list(labels = if (length(given) == 1) given[[1]])
}

kept_margins <- function(labels) {
  if (any(vapply(labels, is.list, NA))) unknown_labels else if (any(lengths(labels) > 0)) labels
}

loop_subset <- function(x, ..., drop = known(TRUE)) {
  subscripts <- unname(list(...))
  if (is_list_value(x)) {
    return(subset_items(x, subscripts, pinned_flag(drop)))
  }
  x <- settled(if (is.null(x$target)) as_numbers(x) else x)
  if (length(subscripts) == 0) subscripts <- list(gap)
  gathered(x, subscript_positions(x, subscripts, pinned_flag(drop)))
}

gathered <- function(x, positions) {
  if (!is_scalar(positions) && !is_one(positions$size)) x <- rereadable(x)
  read <- if (isTRUE(positions$has_na)) element_or_na else element_of
  at <- function(k) read(x, element_of(positions, k))
  if (is_scalar(positions) && is.null(positions$extents)) {
    return(new_scalar(x, at(NULL), labels = positions$labels))
  }
  is_cheap <- isTRUE(positions$is_cheap) && is.null(positions$array)
  with_shape_of(
    new_vector(x, size_of(positions), at, from = list(x, positions), is_cheap = is_cheap), positions
  )
}

loop_element <- function(x, ...) {
  if (is_list_value(x)) {
    return(item_at(x, ...))
  }
  without_shape(as_single(do.call(
    loop_subset, c(list(x), lapply(list(...), exact_subscript, x)), quote = TRUE
  )))
}

# `[[` takes no subscript that `[` would have to guess at.
exact_subscript <- function(index, x) {
  if (is_known(index) && is.character(index$value)) {
    return(index)
  }
  single <- as_single(index)
  if (single$least == logical_type) {
    require_that(op("differ", tag_of(single), constant(logical_type)))
  }
  require_that(op(
    "is_inside", op("as_count", real_in(single)), size_register(size_of(shape_holder(x)))
  ))
  index
}
