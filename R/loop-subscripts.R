# Subscripts and assignment in compiled loops.
#
# A subscript becomes *positions* along an axis: integers from zero, where -1 stands for NA. Numbers
# are guessed to lie within the axis. `picks` on the positions is the subscript itself, where it is
# known, and gives the names.

axis_positions <- function(index, extent, labels) {
  if (isTRUE(index$is_gap)) {
    return(new_vector(plain_type(integer_type), extent, identity, is_cheap = TRUE, is_whole = TRUE))
  }
  if (is_known(index) &&
        (is.character(index$value) || !is.null(labels) && length(index$value) <= 64)) {
    index <- named_subscript(index, labels)
  }
  if (!is_known(index) && identical(index$type, text_type)) index <- varying_name(index, labels)
  positions <- if (is_known(index) && is_known(extent)) known_positions(index, extent)
  if (is.null(positions)) positions <- varying_positions(index, extent)
  c(positions, picks = if (is_literal(index)) list(index$value))
}

# The names of a result must not change between launches, so the subscript is pinned.
named_subscript <- function(index, labels) {
  value <- pin(index)
  if (!is.character(value)) {
    return(if (is.character(labels)) known(value) else index)
  }
  if (is.list(labels)) refuse("it subscripts by name where the names may vary")
  if (!all(value %in% labels[nzchar(labels)])) fail_here()
  known(match(value, labels))
}

varying_name <- function(index, labels) {
  if (!is.character(labels) || !all(nzchar(labels))) {
    refuse("it subscripts by name where the names may vary")
  }
  loop_match(index, known(labels))
}

known_positions <- function(index, extent) {
  value <- index$value
  if (is.object(value) || !is.null(dim(value)) || !(is.numeric(value) || is.logical(value))) {
    return(NULL)
  }
  is_plain <- function(index, extent) {
    is.numeric(index) && !anyNA(index) && all(index >= 1 & index <= extent)
  }
  resolve <- function(index, extent) {
    is_inside <- !anyNA(index) && length(index) <= 2^24 && all(index <= extent) &&
      (is.numeric(index) || length(index) <= extent)
    if (is_inside) unless_noisy(seq_len(extent)[index] - 1L)
  }
  found <- if (length(value) == 1 && pin(derive(is_plain, index, extent))) {
    derive(function(index) as.integer(index) - 1L, index)
  } else {
    derive(resolve, index, extent)
  }
  if (!is.null(found$value)) as_numbers(found)
}

varying_positions <- function(index, extent) {
  negated <- index$negated
  index <- as_arithmetic(index, double_type)
  if (length(index$extents) > 0 && index$type > logical_type) {
    require_that(op("differ", size_register(index$extents[[length(index$extents)]]), constant(2L)))
  }
  if (index$type == logical_type) {
    return(mask_positions(index, extent))
  }
  if (index$least == logical_type) require_that(op("differ", index$tag, constant(logical_type)))
  key <- guess("positive subscripts")
  is_left_out <- !is.null(negated) && is_scalar(index) && !is.null(key)
  if (is_left_out) {
    left_out <- inside_position(as_numbers(negated), as_numbers(negated)$reg, extent, key)
    at <- function(k) op("plus", k, op("at_most", left_out, k))
    return(new_vector(
      plain_type(integer_type), size_arithmetic("minus", extent, known(1L)), at, is_cheap = TRUE
    ))
  }
  if (is.null(key) || !is.null(negated)) {
    return(general_positions(index, extent))
  }
  if (!is.null(index$ends)) {
    for (end in index$ends) inside_position(index, end, extent, key)
    at <- function(k) op("minus", index$at(k), constant(1L))
    return(new_vector(index, index$size, at, is_cheap = TRUE))
  }
  positions <- map_elements(
    list(without_shape(index)), plain_type(integer_type),
    function(reg) inside_position(index, reg, extent, key), TRUE
  )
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
  is_single <- vapply(sizes, function(size) is_known(size) && sizes_agree(size, known(1L)), NA)
  kept <- which(!is_single | !drops)
  for (size in if (drops && (length(kept) > 1 || !is.null(labels))) {
    Filter(Negate(is_known), sizes[kept])
  }) {
    require_that(op("differ", size$reg, constant(1L)))
  }
  if (length(kept) > 1) {
    return(list(extents = sizes[kept], margins = kept_margins(labels[kept])))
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

loop_assign <- function(x, ..., owner, value) {
  subscripts <- unname(list(...))
  if (is_list_value(x)) {
    refuse("it assigns into a list or a data frame by `[`", "Use `$` or `[[`, or a matrix.")
  }
  value <- as_numbers(value)
  if (length(subscripts) == 0) subscripts <- list(gap)
  if (!is.null(x$target)) {
    return(assign_to_target(x, subscripts, value))
  }
  x <- as_numbers(x, may_be_null = TRUE)
  growth <- if (length(subscripts) == 1 && is.null(x$extents) &&
    is_scalar_number(subscripts[[1]])) has_to_grow(x)
  if (isTRUE(growth)) {
    return(assign_growing(x, as_size(subscripts[[1]]), as_single(value), owner))
  }
  positions <- settled(subscript_positions(x, subscripts))
  if (isTRUE(positions$is_mutable) || isTRUE(positions$must_run)) positions <- stored(positions)
  x <- owned_copy(x, joined_typing(list(x, value)), owner)
  write_positions(
    x, positions, value,
    may_skip = length(subscripts) == 1 && is_scalar(value) && is_mask(subscripts[[1]])
  )
  x
}

is_scalar_number <- function(index) {
  is_number <- !isTRUE(index$is_gap) && is.null(index$negated) && !is.character(index$value)
  is_number && is_scalar(as_numbers(index)) && as_numbers(index)$least %in% 2:3 &&
    !(is_literal(index) && isTRUE(index$value < 1))
}

is_mask <- function(index) {
  !isTRUE(index$is_gap) && as_numbers(index)$type == logical_type
}

# A vector is guessed to be long enough, unless it starts empty.
has_to_grow <- function(x) {
  is_empty <- x$least == 0 || (is_literal(size_of(x)) && size_of(x)$value == 0)
  if (is_empty && !has_learnt(site_key("positive subscripts"))) {
    utils::sethash(unit$lessons, site_key("positive subscripts"), TRUE)
  }
  is.null(guess("positive subscripts"))
}

# `x` in an array that its variable alone holds, and may change in place.
owned_copy <- function(x, typing, owner, may_grow = FALSE) {
  is_usable <- is_owned_by(x, owner) && owner[[2]] != "*tmp*" &&
    machine_type_for(x$type) == machine_type_for(typing$type) &&
    !(may_grow && has_fixed_room(x$array))
  array <- if (is_usable) x$array else new_array(typing$type, size_of(x), may_grow = may_grow)
  if (!is_usable) write_elements(x, array, typing$type)
  with_shape_of(in_array(typing, size_of(x), array, is_mutable = TRUE, owner = owner), x)
}

assign_growing <- function(x, subscript, value, owner) {
  end <- size_register(subscript)
  require_that(op("below", constant(0L), end))
  x <- owned_copy(x, joined_typing(list(x, value)), owner, may_grow = TRUE)
  reserve(x$array, end)
  old <- size_register(x$size)
  gaps <- varying_size(op("minus", end, old))
  each_position(gaps, function(k) store_at(x$array, op("plus", old, k), missing_constant(x$type)))
  store_at(x$array, op("minus", end, constant(1L)), convert(value$reg, value$type, x$type))
  x$size <- varying_size(op("most", old, end), bound_of(x$size))
  if (!is.null(x$labels)) x$labels <- unknown_labels
  x
}

# With `may_skip`, a position of -1 is passed over. before() sees each position first.
write_positions <- function(x, positions, value, may_skip, before = identity) {
  count <- size_of(positions)
  if (!is_scalar(value) && !sizes_agree(value$size, count)) {
    registers <- c(size_register(count), size_register(value$size))
    require_that(op(
      "logical_and", op("at_most", registers[2:1]), op("logical_not", op("is_ragged", registers))
    ))
    value <- filling(value, count)
  }
  each_position(count, function(k) {
    position <- element_of(positions, k)
    write <- function() {
      before(position)
      store_at(x$array, position, convert(element_of(value, k), value$type, x$type))
    }
    is_there <- if (isTRUE(positions$has_na)) op("at_most", constant(0L), position)
    if (!is.null(is_there) && !may_skip) require_that(is_there)
    if (!is.null(is_there) && may_skip) when(is_there, write()) else write()
  })
}

loop_assign_element <- function(x, ..., owner, value) {
  if (is_list_value(x)) {
    return(with_item(x, ..., value = value))
  }
  if (shape_holder(x)$least == 0) refuse("it assigns into NULL by `[[`")
  subscripts <- lapply(list(...), exact_subscript, x)
  do.call(
    loop_assign, c(list(x), subscripts, list(owner = owner, value = as_single(value))), quote = TRUE
  )
}
