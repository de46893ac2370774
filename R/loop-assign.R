# Assignment into vectors in compiled loops. A variable writes in place only to an array that it
# *owns*; its first assignment makes one.

loop_assign <- function(x, ..., owner, value) {
  subscripts <- if (...length() == 0) list(gap) else unname(list(...))
  if (is_list_value(x)) {
    refuse("it assigns into a list or a data frame by `[`", "Use `$` or `[[`, or a matrix.")
  }
  value <- as_numbers(value)
  if (!is.null(x$target)) {
    return(assign_to_target(x, subscripts, value))
  }
  x <- as_numbers(x, may_be_null = TRUE)
  if (is_one_place(x, subscripts) && has_to_grow(x)) {
    return(assign_growing(x, as_size(subscripts[[1]]), as_single(value), owner))
  }
  positions <- settled(subscript_positions(x, subscripts))
  x <- owned_copy(x, joined_typing(list(x, value)), owner)
  write_positions(x, positions, value, may_skip = is_scalar(value) && is_mask(subscripts))
  x
}

is_one_place <- function(x, subscripts) {
  length(subscripts) == 1 && is.null(x$extents) && is_scalar_number(subscripts[[1]])
}

is_scalar_number <- function(index) {
  is_number <- !isTRUE(index$is_gap) && is.null(index$negated) && !is.character(index$value)
  is_number && is_scalar(as_numbers(index)) && as_numbers(index)$least %in% 2:3 &&
    !(is_literal(index) && isTRUE(index$value < 1))
}

is_mask <- function(subscripts) {
  index <- subscripts[[1]]
  length(subscripts) == 1 && !isTRUE(index$is_gap) && as_numbers(index)$type == logical_type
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
