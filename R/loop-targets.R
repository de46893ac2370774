# The targets and the totals of a compiled `for` loop, which R/loop-for.R describes.

# Its numbers have the field `target`, which gathers what the body does with it.
new_target <- function(name, frame, ranges) {
  before <- variable_before(name, frame)
  if (is_list_value(before)) refuse(sprintf("it assigns into the list or data frame `%s`", name), "Use a vector or a matrix.")
  own <- if (is.null(before$value)) 0L else type_of_known(before$value)
  if (own > complex_type) refuse(sprintf("`%s` holds text", name))
  target <- list2env(list(
    name = name, own = own, before = before, accesses = list(), is_read = FALSE, is_writing = FALSE,
    type = max(own, logical_type, utils::gethash(unit$lessons, list("type", name))),
    grows = has_learnt(list("grows", name)), ranges = ranges, widest = copy_of(constant(own)), reach = copy_of(constant(0L))
  ))
  padded <- if (target$grows || own == 0) derive(padded_target, before, ranges[[1]]) else before
  shape <- known_shape(padded)
  if (has_learnt(list("claims", name))) target$owners <- new_register("i32", "owners", binding = shape$size)
  target$array <- new_register(machine_type_for(target$type), "target", binding = padded)
  c(in_array(plain_type(target$type), shape$size, target$array, is_mutable = TRUE, target = target), shape[-1])
}

padded_target <- function(x, range) {
  x <- if (is.null(x)) NA else as_host(x)
  `length<-`(x, max(length(x), as_host(range)))
}

# `axes` are the positions of an access to `x`. Each has a `level` if it is just a loop's variable.
note_access <- function(x, axes) {
  target <- x$target
  if (!is.null(target)) {
    target$accesses <- c(target$accesses, list(vapply(axes, function(axis) c(axis$level, 0L)[1], 0L)))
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
  if (length(subscripts) == 1 && identical(subscripts[[1]]$level, 1L) && !target$grows) note_growth(target)
  target$is_writing <- TRUE
  positions <- settled(subscript_positions(x, subscripts))
  target$is_writing <- FALSE
  if (target$type > target$own) move_to(target$widest, op("most", target$widest, tag_of(value)))
  write_positions(x, positions, value, FALSE, function(position) {
    if (target$grows) move_to(target$reach, op("most", target$reach, op("plus", position, constant(1L))))
    if (!is.null(target$owners)) require_that(op("claim", target$owners, position, unit$iteration), "dependent")
  })
  x
}

note_growth <- function(target) {
  is_short <- function(x, range) is.numeric(range) && isTRUE(length(x) < max(range) && max(range) < 2^31)
  if (pin(derive(is_short, target$before, target$ranges[[1]]))) {
    if (length(setdiff(names(attributes(target$before$value)), "class")) > 0) refuse("a vector with attributes would grow")
    learn(list("grows", target$name))
  }
}

finish_target <- function(target, ranges) {
  is_changing <- target$grows || target$type > target$own
  if (target$is_read) unit$call <- target$code[[1]]
  if (target$is_read && is_changing) refuse(sprintf("`%s` changes its type or its length, and is read", target$name), "Make it with its final type and length.")
  if (target$own == 0 && !target$grows && !unit$is_stale) refuse(sprintf("`%s` is NULL", target$name), "Make it with its final length.")
  if (is.null(target$owners) && !has_own_elements(target$accesses, ranges)) {
    if (target$is_read) refuse_dependence(target$name)
    learn(list("claims", target$name))
  }
  list(
    array = target$array, before = reference_to(target$before), type = target$type,
    widest = if (target$type > target$own) scalar_output(target$widest), reach = if (target$grows) scalar_output(target$reach)
  )
}

# Whether each loop's variable has an axis of its own in all the `accesses`, and never repeats.
has_own_elements <- function(accesses, ranges) {
  if (length(unique(lengths(accesses))) != 1) {
    return(length(accesses) == 0)
  }
  common <- Reduce(function(a, b) a * (a == b), accesses)
  all(seq_along(ranges) %in% common) && all(vapply(ranges, function(range) pin(derive(is_distinct, range)), NA))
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
  size <- if (is.null(target$reach)) length(before) else max(stretch_output(stretch, target$reach), length(before))
  values <- cpp_repeat(in_type(values, type), 1, size, shape_of(before), NULL)
  as_door_result(with_attributes_of(values, before), task, is_gpu(before))
}

# The terms that `code` adds to the variable `name`, in order. NULL if it is no such sum.
terms_added <- function(code, name) {
  if (identical(code, as.name(name))) {
    return(list())
  }
  if (!is_head(code, c("+", "-")) || length(code) != 3) {
    return(if (is_head(code, "(")) terms_added(code[[2]], name))
  }
  is_sum <- is_head(code, "+")
  if (is_sum && identical(code[[3]], as.name(name))) {
    return(list(code[[2]]))
  }
  before <- terms_added(code[[2]], name)
  if (!is.null(before)) c(before, list(if (is_sum) code[[3]] else call("-", code[[3]])))
}

is_total <- function(name, body) {
  count_updates <- function(code) {
    if (!is.call(code) || is_head(code, c("function", "replicate"))) {
      return(0)
    }
    is_update <- is_head(code, c("<-", "=")) && identical(code[[2]], as.name(name)) && length(terms_added(code[[3]], name)) > 0
    is_update + sum(vapply(Filter(is.call, as.list(code)), count_updates, 0))
  }
  2 * count_updates(body) == sum(all.names(body) == name)
}

# A total whose terms are all counts may be added in any order.
new_total <- function(name, frame) {
  before <- variable_before(name, frame)
  x <- as_arithmetic(before, double_type)
  if (!is_scalar(x) || !is.null(x$labels) || is_gpu(before$value)) refuse_dependence(name)
  is_whole <- pin(derive(function(x) isTRUE(x == trunc(x) && abs(x) < 2^40), before))
  total <- list2env(list(name = name, before = before, widest = copy_of(constant(0L)), least = double_type))
  if (is_whole && !has_learnt(list("ordered", name))) {
    total$sum <- copy_of(constant(0))
  } else {
    total$terms <- new_register("f64", "output", binding = known(1L))
    total$count <- copy_of(constant(0L))
  }
  total
}

add_to_total <- function(total, code, scope, is_used) {
  if (is_used) refuse_dependence(total$name)
  for (term in terms_added(code, total$name)) {
    x <- translate(term, scope)
    is_count <- as_numbers(x)$type == logical_type || (is_literal(x) && isTRUE(x$value %in% 0:1000))
    x <- as_arithmetic(x, double_type)
    if (!is_scalar(x) || !is.null(x$labels)) refuse(sprintf("a term of `%s` may not be one plain number", total$name), "Wrap it in sum().")
    move_to(total$widest, op("most", total$widest, op("most", tag_of(x), constant(integer_type))))
    total$least <- min(total$least, x$least)
    if (is.null(total$sum)) {
      reserve(total$terms, op("plus", total$count, constant(1L)))
      store_at(total$terms, total$count, real_in(x))
      increment(total$count)
    } else {
      move_to(total$sum, op("add", total$sum, real_in(x)))
      if (!is_count) learn(list("ordered", total$name))
    }
  }
  known(NULL)
}

finish_total <- function(total) {
  list(
    before = reference_to(total$before), least = total$least, widest = scalar_output(total$widest), terms = total$terms,
    counts = scalar_output(c(total$count, total$sum))
  )
}

# NULL if R's sum of integers might have overflowed.
total_after <- function(total, stretch) {
  before <- value_among(total$before, stretch$plan$values)
  widest <- max(stretch_output(stretch, total$widest))
  if (widest == 0) {
    return(before)
  }
  counts <- stretch_output(stretch, total$counts)
  found <- if (is.null(total$terms)) {
    rep(before + sum(counts), 2)
  } else {
    cpp_add_in_order(as.double(before), as_host(stretch_output(stretch, total$terms)), as_host(counts), capacity_of(stretch, total$terms))
  }
  may_overflow <- !is.double(before) && total$least < double_type && !isTRUE(abs(found[2]) < 2^31)
  if (!may_overflow) in_type(found[1], if (is.double(before)) double_type else widest)
}
