# The targets of a compiled `for` loop, which R/loop-for.R describes.

# Its numbers have the field `target`, which gathers what the body does with it.
new_target <- function(name, frame, ranges) {
  before <- variable_before(name, frame)
  if (is_list_value(before)) {
    refuse(
      sprintf("it assigns into the list or data frame `%s`", name),
      "Use a vector, a matrix, or `out[[i]] <- value` in a statement of its own."
    )
  }
  own <- if (is.null(before$value)) 0L else type_of_known(before$value)
  if (own > complex_type) refuse(sprintf("`%s` holds text", name))
  target <- list2env(list(
    name = name, own = own, before = before, accesses = list(), is_read = FALSE, is_writing = FALSE,
    type = max(own, logical_type, utils::gethash(unit$lessons, list("type", name))),
    grows = has_learnt(list("grows", name)), ranges = ranges, widest = copy_of(constant(own)),
    reach = copy_of(constant(0L))
  ))
  padded <- if (target$grows || own == 0) derive(padded_target, before, ranges[[1]]) else before
  shape <- known_shape(padded)
  if (has_learnt(list("claims", name))) {
    target$owners <- new_register("i32", "owners", binding = shape$size)
  }
  target$array <- new_register(machine_type_for(target$type), "target", binding = padded)
  c(
    in_array(plain_type(target$type), shape$size, target$array, is_mutable = TRUE, target = target),
    shape[-1]
  )
}

padded_target <- function(x, range) {
  x <- if (is.null(x)) NA else as_host(x)
  `length<-`(x, max(length(x), greatest_of(as_host(range))))
}

# max() visits every element of `1:n`, which takes longer than most kernels.
greatest_of <- function(range) {
  max(if (cpp_is_compact_sequence(range)) range[c(1L, length(range))] else range)
}

# `axes` are the positions of an access to `x`. Each has a `level` if it is just a loop's variable.
note_access <- function(x, axes) {
  target <- x$target
  if (!is.null(target)) {
    target$accesses <- c(
      target$accesses, list(vapply(axes, function(axis) c(axis$level, 0L)[1], 0L))
    )
    if (!target$is_writing) target$is_read <- TRUE
    target$code <- c(if (!target$is_writing) list(unit$call), target$code)[1]
  }
}

assign_to_target <- function(x, subscripts, value) {
  target <- x$target
  if (value$type > complex_type) refuse("it assigns text")
  if (value$type > target$type) {
    learn(list("type", target$name), value$type)
    return(x)
  }
  if (length(subscripts) == 1 && identical(subscripts[[1]]$level, 1L) && !target$grows) {
    note_growth(target)
  }
  target$is_writing <- TRUE
  positions <- settled(subscript_positions(x, subscripts))
  target$is_writing <- FALSE
  if (target$type > target$own) move_to(target$widest, op("most", target$widest, tag_of(value)))
  write_positions(x, positions, value, FALSE, function(position) {
    if (target$grows) {
      move_to(target$reach, op("most", target$reach, op("plus", position, constant(1L))))
    }
    if (!is.null(target$owners)) {
      require_that(op("claim", target$owners, position, unit$iteration), "dependent")
    }
  })
  x
}

note_growth <- function(target) {
  is_short <- function(x, range) {
    last <- if (is.numeric(range)) greatest_of(range) else NA
    isTRUE(length(x) < last && last < 2^31)
  }
  if (pin(derive(is_short, target$before, target$ranges[[1]]))) {
    if (length(setdiff(names(attributes(target$before$value)), "class")) > 0) {
      refuse("a vector with attributes would grow")
    }
    learn(list("grows", target$name))
  }
}

finish_target <- function(target, ranges) {
  if (target$is_read) require_readable(target, ranges)
  if (target$own == 0 && !target$grows && !unit$is_stale) {
    refuse(sprintf("`%s` is NULL", target$name), "Make it with its final length.")
  }
  if (is.null(target$owners) && !has_own_elements(target$accesses, ranges)) {
    learn(list("claims", target$name))
  }
  list(
    array = target$array, before = reference_to(target$before), type = target$type,
    widest = if (target$type > target$own) scalar_output(target$widest),
    reach = if (target$grows) scalar_output(target$reach)
  )
}

require_readable <- function(target, ranges) {
  unit$call <- target$code[[1]]
  if (!has_own_elements(target$accesses, ranges)) refuse_dependence(target$name)
  if (target$grows || target$type > target$own) {
    refuse(
      sprintf("`%s` changes its type or its length, and is read", target$name),
      "Make it with its final type and length."
    )
  }
}

# Whether each loop's variable has an axis of its own in all the `accesses`, and never repeats.
has_own_elements <- function(accesses, ranges) {
  if (!are_all_same(lengths(accesses))) {
    return(length(accesses) == 0)
  }
  common <- Reduce(function(a, b) a * (a == b), accesses)
  all(seq_along(ranges) %in% common) &&
    all(vapply(ranges, function(range) pin(derive(is_distinct, range)), NA))
}

is_distinct <- function(range) {
  cpp_is_compact_sequence(range) || (is.numeric(range) && !anyDuplicated(trunc(as_host(range))))
}

target_after <- function(target, stretch, task) {
  before <- value_among(target$before, stretch$plan$values)
  values <- stretch$arrays[[match(target$array, stretch$plan$translation$slots)]]
  type <- if (is.null(target$widest)) target$type else max(stretch_output(stretch, target$widest))
  if (type == 0) {
    return(NULL)
  }
  size <- if (is.null(target$reach)) {
    length(before)
  } else {
    max(stretch_output(stretch, target$reach), length(before))
  }
  values <- cpp_repeat(in_type(values, type), 1, size, shape_of(before), NULL)
  as_door_result(with_attributes_of(values, before), task, is_gpu(before))
}

# A list whose element `out[[i]]` every iteration assigns, in a statement of its own.
is_collected <- function(name, body, indices, frame) {
  is_own <- function(statement) {
    is_head(statement, c("<-", "=")) &&
      identical(statement[[2]], call("[[", as.name(name), as.name(indices)))
  }
  length(indices) == 1 && sum(all.names(body) == name) == 1 && !"next" %in% all.names(body) &&
    any(vapply(statements_of(body), is_own, NA)) && is_list_value(variable_before(name, frame))
}

new_collection <- function(name, frame, range) {
  before <- variable_before(name, frame)
  is_fit <- function(range) is.numeric(range) && isTRUE(all(range >= 1))
  if (is.object(before$value) || !pin(derive(is_fit, range))) refuse_dependence(name)
  list2env(list(before = reference_to(before)))
}

collect_value <- function(collection, code, scope) {
  value <- translate(code, scope)
  # NULL would remove the element.
  if (!is_list_value(value)) value <- as_numbers(value)
  collection$shape <- deliver(value, list(keeps_attributes = TRUE))
  known(NULL)
}

collection_after <- function(collection, stretch, task) {
  items <- value_among(collection$before, stretch$plan$values)
  places <- as_host(task$roots[[2]])[(stretch$first + 1):stretch$end]
  items[places] <- values_of(stretch, collection$shape)
  items
}

# `code` with each statement `res[i, ] <- value`, for a data frame among these outer variables, as
# an assignment into each of its columns.
with_rows_as_fields <- function(code, names, frame) {
  if (is_head(code, c("{", "if"))) {
    for (k in seq_along(code)[-1]) code[k] <- list(with_rows_as_fields(code[[k]], names, frame))
    return(code)
  }
  name <- if (is_head(code, c("<-", "="))) owner_of_row(code[[2]])
  before <- if (isTRUE(name %in% names)) variable_before(name, frame)
  if (is_plain_frame(before$value)) row_assignments(code[[2]], code[[3]], before, frame) else code
}

# The name `res` in `res[i, ]` or `res[i, columns]`.
owner_of_row <- function(target) {
  parts <- if (is_head(target, "[") && is.null(names(target))) as.list(target)[-1]
  is_row <- length(parts) == 3 && all(vapply(parts[1:2], is.name, NA), !cpp_gaps(parts[1:2]))
  if (is_row) as.character(parts[[1]])
}

row_assignments <- function(target, value, before, frame) {
  all <- names(before$value)
  subscript <- as.list(target)[4]
  columns <- if (cpp_gaps(subscript)) {
    TRUE
  } else {
    pin(translate(subscript[[1]], new_scope(home = frame)), "a column")
  }
  columns <- stats::setNames(all, all)[columns]
  rows <- pin(derive(frame_rows_in, before))
  if (any(anyNA(columns), anyDuplicated(columns) > 0, anyDuplicated(all) > 0, rows == 0)) {
    refuse("it adds rows or columns to a data frame", "Make it with its final size.")
  }
  row <- target[[3]]
  assignments <- lapply(seq_along(columns), function(k) {
    column <- call("$", target[[2]], as.name(columns[k]))
    call("<-", call("[", column, row), bquote(.row[[.(k)]]))
  })
  test <- bquote(
    stopifnot(
      length(.row) == .(length(columns)), is.numeric(.(row)), length(.(row)) == 1, .(row) >= 1,
      .(row) <= .(rows)
    )
  )
  as.call(c(quote(`{`), call("<-", quote(.row), value), test, assignments))
}
