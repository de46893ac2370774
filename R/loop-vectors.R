# The functions that make and reshape vectors, in compiled loops.

loop_length <- function(x) {
  if (x$kind == "items") {
    return(if (identical(x$class, "result")) {
      refuse("it takes all of a result that has a class")
    } else {
      known(length(x$items))
    })
  }
  x <- shape_holder(x)
  if (isTRUE(x$target$grows)) refuse_dependence(x$target$name)
  discard(x)
  size_of(x)
}

extent_rule <- function(axis, or_vector) {
  force(axis)
  force(or_vector)
  function(x) {
    if (is_frame_value(x)) {
      items <- as_items(x)$items
      return(if (axis == 2) known(length(items)) else loop_length(resolved(items[[1]])))
    }
    discard(x)
    x <- shape_holder(x)
    if (!is.null(x$extents)) {
      x$extents[[axis]]
    } else if (!or_vector) {
      known(NULL)
    } else if (axis == 1) {
      loop_length(x)
    } else {
      known(1L)
    }
  }
}

loop_nrow <- function(x) {
  extent_rule(1, FALSE)(x)
}

loop_dim <- function(x) {
  if (is_frame_value(x)) {
    return(loop_c(loop_nrow(x), known(length(x$items))))
  }
  do.call(loop_c, as.list(shape_holder(x)$extents), quote = TRUE)
}

loop_is_matrix <- function(x) {
  known(!is_list_value(x) && length(shape_holder(x)$extents) == 2)
}

loop_names <- function(x) {
  labels <- if (x$kind == "items" && !identical(x$class, "result")) {
    names(x$items)
  } else {
    as_numbers(x)$labels
  }
  if (is.list(labels)) refuse("it reads names that may vary")
  known(labels)
}

loop_set_names <- function(object, nm, value = nm) {
  labels <- pin(value, "a name")
  if (is_list_value(object)) {
    object <- as_items(object)
    names(object$items) <- labels
    return(object)
  }
  x <- as_numbers(object)
  if (!is.null(labels)) {
    require_same_size(size_of(x), known(length(labels)))
    if (!is_scalar(x)) x$size <- known(length(labels))
  }
  x["labels"] <- list(if (!is.null(labels)) as.character(labels))
  x
}

loop_unname <- function(obj) {
  x <- as_numbers(obj)
  is_opaque <- unit$has_attributes && identical(x$margins, unknown_labels)
  with_shape_of(x, list(extents = x$extents, margins = if (is_opaque) unknown_labels))
}

loop_as_vector <- function(x) {
  x <- as_numbers(x)
  if (x$type > text_type) x[c("type", "least")] <- text_type
  if (is.factor(x$categories$value)) x$categories <- derive(as.character, x$categories)
  without_shape(x)
}

loop_drop <- function(x) {
  x <- as_numbers(x)
  if (is.null(x$extents)) {
    x
  } else {
    do.call(loop_subset, c(list(x), rep(list(gap), length(x$extents))), quote = TRUE)
  }
}

loop_c <- function(..., recursive = known(FALSE), use.names = known(TRUE)) {
  parts <- Filter(function(x) x$type > 0, lapply(list(...), as_numbers, may_be_null = TRUE))
  if (length(parts) == 0) {
    return(known(NULL))
  }
  typing <- joined_typing(parts)
  if (typing$type > text_type) refuse("it joins factors")
  joined <- if (length(parts) == 1) without_shape(parts[[1]]) else end_to_end(parts, typing)
  joined["labels"] <- list(if (pinned_flag(use.names)) joined_labels(parts))
  joined
}

end_to_end <- function(parts, typing) {
  size <- Reduce(function(a, b) size_arithmetic("plus", a, b), lapply(parts, size_of))
  array <- new_array(typing$type, size)
  start <- constant(0L)
  for (x in parts) {
    each_position(size_of(x), function(k) {
      store_at(array, op("plus", start, k), convert(element_of(x, k), x$type, typing$type))
    })
    start <- op("plus", start, size_register(size_of(x)))
  }
  in_array(typing, size, array)
}

# R's own c() names a model of each part.
joined_labels <- function(parts) {
  labels <- lapply(parts, `[[`, "labels")
  if (!any(nzchar(names(parts))) && all(lengths(labels) == 0)) {
    return(NULL)
  }
  is_fixed <- function(x) is_known(size_of(x)) && !is.list(x$labels)
  if (!all(vapply(parts, is_fixed, NA))) {
    return(unknown_labels)
  }
  names(do.call(c, lapply(parts, function(x) stats::setNames(logical(pin(size_of(x))), x$labels))))
}

zeros_rule <- function(type) {
  force(type)
  function(length = known(0L)) {
    repeated(as_numbers(known(vector(loop_types[type], 1))), as_size(length))
  }
}

loop_vector <- function(mode = known("logical"), length = known(0L)) {
  type <- type_named(pin(mode))
  if (!isTRUE(type <= complex_type)) refuse("it makes a list or text")
  zeros_rule(type)(length)
}

counting_to <- function(size) {
  new_vector(
    plain_type(integer_type), size, function(k) op("plus", k, constant(1L)), is_cheap = TRUE
  )
}

loop_seq_len <- function(length.out) {
  counting_to(as_size(length.out))
}

loop_seq_along <- function(along.with) {
  counting_to(if (is_known(along.with)) derive(length, along.with) else loop_length(along.with))
}

loop_colon <- function(from, to) {
  ends <- vapply(list(from, to), function(x) {
    x <- as_arithmetic(as_single(x), double_type)
    whole <- convert(x$reg, x$type, integer_type)
    require_that(op("differ", whole, constant(NA)))
    if (x$type == double_type) require_that(op("equal", op("as_real", whole), x$reg))
    whole
  }, 0L)
  distance <- op("absolute", op("subtract_integer", ends[2:1], is_quiet = TRUE))
  require_that(op("is_inside", op("plus", distance, constant(1L)), constant(.Machine$integer.max)))
  step <- op("select", op("below", ends[2:1]), constant(-1L), constant(1L))
  at <- function(k) op("plus", ends[1], op("times", step, k))
  new_vector(
    plain_type(integer_type), varying_size(op("plus", distance, constant(1L))), at, is_cheap = TRUE,
    ends = ends
  )
}

loop_seq <- function(from = known(1), to, by, length.out) {
  if (missing(by) && missing(length.out)) {
    return(if (missing(to)) loop_colon(known(1L), from) else loop_colon(from, to))
  }
  if (missing(length.out)) {
    return(call_definition(stepped_sequence, from, to, by))
  }
  if (missing(to) == missing(by)) refuse("seq() needs `to` or `by` beside `length.out`")
  if (missing(by)) {
    call_definition(spanning_sequence, from, to, length.out)
  } else {
    call_definition(counted_sequence, from, by, length.out)
  }
}

# R gives integers in some cases of whole numbers, which are left to it.
stepped_sequence <- function(from, to, by) {
  count <- (to - from) / by
  stopifnot(count > 0, count < 1e9, is.integer(from) == is.integer(by))
  steps <- from + (seq_len(floor(count + 1e-10) + 1) - 1L) * by
  if (is.integer(by)) as.integer(steps) else if (by > 0) pmin(steps, to) else pmax(steps, to)
}

spanning_sequence <- function(from, to, count) {
  stopifnot(count > 2, count == floor(count), is.finite(to - from), is.double(from), from != to)
  by <- (to - from) / (count - 1)
  stopifnot(by != floor(by))
  steps <- from + (seq_len(count) - 1L) * by
  steps[count] <- to
  steps
}

counted_sequence <- function(from, by, count) {
  stopifnot(
    count > 0, count == floor(count), is.finite(from + by), from != floor(from) || by != floor(by)
  )
  from + (seq_len(count) - 1L) * by
}

loop_rep <- function(x, times = known(1L), length.out, each = known(1L)) {
  x <- as_numbers(x)
  labels <- if (!is.null(x$labels)) unknown_labels
  x <- without_shape(x)
  each <- as_size(each)
  if (!is_one(each)) {
    whole <- rereadable(x)
    x <- new_vector(
      x, size_arithmetic("times", size_of(x), each),
      function(k) element_of(whole, op("over", k, size_register(each))), from = list(whole)
    )
  }
  result <- if (!missing(length.out)) {
    loop_rep_len(x, length.out)
  } else if (is_scalar(as_numbers(times))) {
    repeated(x, size_arithmetic("times", size_of(x), as_size(times)))
  } else {
    repeated_by(x, as_arithmetic(times, double_type))
  }
  with_shape_of(result, list(labels = labels))
}

repeated_by <- function(x, times) {
  require_same_size(size_of(x), times$size)
  kept <- kept_where(size_of(x), x$type, function(k, keep) {
    value <- element_of(x, k)
    each_position(as_size(new_scalar(times, times$at(k))), function(j) keep(value))
  })
  in_array(x, kept$size, kept$array)
}

loop_rep_len <- function(x, length.out) {
  size <- as_size(length.out)
  x <- settled(without_shape(as_numbers(x)))
  if (is_scalar(x)) repeated(x, size) else `[[<-`(filling(x, size), "size", size)
}

loop_rev <- function(x) {
  x <- as_numbers(x)
  if (is_scalar(x)) {
    return(x)
  }
  last <- op("minus", size_register(x$size), constant(1L))
  labels <- if (is.character(x$labels)) rev(x$labels) else x$labels
  new_vector(x, x$size, function(k) x$at(op("minus", last, k)), from = list(x), labels = labels)
}

defined_diff <- function(x, lag = 1L) {
  stopifnot(!is.matrix(x), lag >= 1, lag < length(x))
  first <- seq_len(length(x) - lag)
  x[first + lag] - x[first]
}

defined_head <- function(x, n = 6L) {
  stopifnot(!is.matrix(x))
  x[seq_len(if (n < 0) max(length(x) + n, 0) else min(n, length(x)))]
}

defined_tail <- function(x, n = 6L) {
  stopifnot(!is.matrix(x), n == floor(n))
  count <- if (n < 0) max(length(x) + n, 0) else min(n, length(x))
  x[length(x) - count + seq_len(count)]
}

defined_append <- function(x, values) {
  c(x, values)
}

# Collects an inner loop's results, as sapply() does: a vector of scalars, or a matrix of vectors.
collected <- function(size, value_at, is_array = FALSE) {
  require_that(op("below", constant(0L), size_register(size)))
  setup <- nested_block()
  found <- new.env()
  each_position(size, function(k) {
    x <- found$x <- as_numbers(in_region(new_scope(), value_at(k)))
    width <- size_of(x)
    if (!is_known(width) || (is_array && !is.null(x$extents))) {
      refuse("the results of an inner loop may differ in shape")
    }
    in_block(setup, {
      require_that(op("below", constant(0L), size_register(width)))
      found$size <- size_arithmetic("times", width, size)
      found$array <- new_array(x$type, found$size)
      found$tag <- copy_of(constant(x$least))
    })
    if (x$least < x$type) move_to(found$tag, op("most", found$tag, x$tag))
    first <- op("times", k, size_register(width))
    each_position(width, function(j) store_at(found$array, op("plus", first, j), element_of(x, j)))
  })
  x <- found$x
  result <- in_array(
    list(type = x$type, least = x$least, tag = if (x$least < x$type) found$tag), found$size,
    found$array
  )
  if (sizes_agree(size_of(x), known(1L))) {
    return(with_shape_of(result, list(labels = if (!is.null(x$labels)) unknown_labels)))
  }
  with_shape_of(
    result, list(extents = list(size_of(x), size), margins = kept_margins(list(x$labels, NULL)))
  )
}

translate_replicate <- function(code, scope, is_used) {
  given <- match.call(replicate, code)
  if (!is.null(given$simplify)) refuse("an inner replicate() has `simplify`")
  closure <- list(kind = "closure", f = as.function(list(given$expr), emptyenv()), scope = scope)
  collected(
    as_size(translate(given$n, scope)), function(k) call_closure(closure, list()), is_array = TRUE
  )
}

# nolint start: object_name_linter. The arguments' names are R's.
loop_sapply <- function(X, FUN, ..., simplify = known(TRUE), USE.NAMES = known(TRUE)) {
  x <- rereadable(as_arithmetic(X))
  callee <- callee_for(FUN)
  extras <- lapply(list(...), bindable)
  if (!pinned_flag(simplify)) refuse("an inner sapply() gives a list")
  result <- collected(size_of(x), function(k) {
    do.call(call_value, c(list(callee, new_scalar(x, element_of(x, k))), extras), quote = TRUE)
  })
  if (!is.null(x$labels)) {
    result[if (is.null(result$extents)) "labels" else "margins"] <- list(unknown_labels)
  }
  result
}

loop_vapply <- function(X, FUN, FUN.VALUE, ...) {
  template <- as_numbers(FUN.VALUE)
  result <- loop_sapply(X, FUN, ...)
  if (result$type > template$type || !is.null(template$extents) || !is.null(template$labels)) {
    refuse("an inner vapply() has that template")
  }
  require_same_size(
    size_of(template), if (is.null(result$extents)) known(1L) else result$extents[[1]]
  )
  if (is.null(result$extents) && is.null(as_numbers(X)$labels)) result["labels"] <- list(NULL)
  with_shape_of(coercion_rule(template$type)(result), result)
}

loop_apply <- function(X, MARGIN, FUN, ...) {
  x <- rereadable(as_matrix_value(X))
  margin <- pin(MARGIN)
  if (!identical(as.double(margin), 1) && !identical(as.double(margin), 2)) {
    refuse("an inner apply() has that margin")
  }
  callee <- callee_for(FUN)
  extras <- lapply(list(...), bindable)
  result <- collected(x$extents[[margin]], function(k) {
    slice <- slice_of(x, margin, list(k))
    do.call(call_value, c(list(callee, slice), extras), quote = TRUE)
  })
  is_plain <- is.null(x$margins)
  if (is.null(result$extents)) {
    result["labels"] <- list(margin_labels(x, margin))
  } else if (!is_plain) {
    result$margins <- unknown_labels
  }
  result
}
# nolint end

# The slice that apply() gives its function, at these `positions` along the axes of `margin`.
slice_of <- function(x, margin, positions) {
  axes <- lapply(x$extents, function(extent) axis_positions(gap, extent, NULL))
  axes[margin] <- lapply(positions, function(reg) typed_scalar(integer_type, reg))
  others <- seq_along(axes)[-margin]
  shape <- if (length(others) > 1) {
    list(extents = x$extents[others], margins = if (!is.null(x$margins)) unknown_labels)
  } else if (length(others) == 1) {
    list(labels = margin_labels(x, others))
  }
  gathered(x, with_shape_of(grid_positions(axes, x$extents), shape))
}
