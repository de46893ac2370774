#' @rdname gpu_fill
#' @export
gpu_seq <- function(from, to, by, length.out, precision = NULL) {
  .ctx <- sys.call()
  given <- c(!missing(from), !missing(to), !missing(by), !missing(length.out))
  is_lone <- identical(which(given), 1L)
  if (is_lone && is_count(from, precision)) {
    return(cpp_count_up(from, .ctx))
  }
  plan <- if (is_lone) {
    plan_lone(from, .ctx)
  } else {
    plan_sequence(
      if (given[1]) check_number(from, "from", .ctx),
      if (given[2]) check_number(to, "to", .ctx),
      if (given[3]) check_number(by, "by", .ctx),
      if (given[4] && !is.null(length.out)) check_length(length.out, "length.out", .ctx),
      .ctx
    )
  }
  if (plan$length > max_length) {
    message <- sprintf("The sequence would have %g elements; a vector holds 2^52.", plan$length)
    abort("bad_argument", message, .ctx)
  }
  cpp_as_gpu(build_sequence(plan, .ctx), precision, .ctx)
}

# Whether `x` is a count of elements, as seq_along() makes one.
is_count <- function(x, precision) {
  is.null(precision) && is.integer(x) && is_plain_scalar(x) && isTRUE(x >= 1L)
}

# Element i, from 0, is (start + (i - anchor) * step) * scale; the last is `last` if that is given.
progression <- function(start, step, length, integer = FALSE, anchor = 0, scale = 1, last = NULL) {
  ends <- start + (c(0, length - 1) - anchor) * as.double(step)
  list(
    start = start, step = step, length = length, anchor = anchor, scale = scale, last = last,
    integer = integer && all(abs(ends) <= .Machine$integer.max)
  )
}

build_sequence <- function(plan, .ctx) {
  values <- cpp_positions(plan$length, .ctx)
  if (plan$anchor != 0) values <- values - plan$anchor
  values <- plan$start + if (plan$step == 1) values else values * plan$step
  if (plan$scale != 1) values <- values * plan$scale
  if (!is.null(plan$last)) values <- cpp_end_with(values, plan$last, .ctx)
  if (plan$integer) as.integer(values) else values
}

# As in seq(), a lone number is the end, and a lone vector gives the length.
plan_lone <- function(x, .ctx) {
  if (length(x) != 1 && is_real(x)) {
    progression(1, 1, length(x), integer = TRUE)
  } else {
    plan_steps_of_one(1L, check_number(x, "from", .ctx))
  }
}

# An argument that was not given is NULL.
plan_sequence <- function(from, to, by, length, .ctx) {
  if (is.null(length)) {
    if (is.null(from)) from <- 1
    if (is.null(to)) to <- 1
    return(if (is.null(by)) plan_steps_of_one(from, to) else plan_steps(from, to, by, .ctx))
  }
  if (length == 0) {
    return(progression(0, 1, 0, integer = TRUE))
  }
  if (is.null(by)) {
    return(plan_points(from, to, length))
  }
  if (!is.null(from) && !is.null(to)) {
    abort("bad_argument", "Give at most three of `from`, `to`, `by` and `length.out`.", .ctx)
  }
  plan_counted_steps(from, to, by, ceiling(length))
}

plan_steps_of_one <- function(from, to) {
  # The tolerance is that of `:`.
  length <- floor(abs(as.double(to) - from) + 1 + 2^-23)
  progression(from, if (to < from) -1 else 1, length, integer = from == trunc(from))
}

single_value <- function(value) {
  progression(value, 0, 1, integer = is.integer(value))
}

# Differences are taken at a quarter of the size where they would overflow.
scale_for <- function(from, to) {
  if (is.finite(as.double(to) - from)) 1 else 4
}

plan_steps <- function(from, to, by, .ctx) {
  scale <- scale_for(from, to)
  distance <- to / scale - from / scale
  if (distance == 0) {
    return(single_value(if (to == 0) to else from))
  }
  steps <- distance / by * scale
  if (by == 0 || steps < 0) {
    abort_argument("by", by, sprintf("a step that leads from %g to %g", from, to), .ctx)
  }
  if (abs(distance) / max(abs(from), abs(to)) < 100 * .Machine$double.eps) {
    return(single_value(from))
  }
  integer <- is.integer(from) && is.integer(to) && is.integer(by)
  steps <- floor(steps + if (integer) 0 else 1e-10)
  overshoots <- (from / scale + steps * (by / scale) - to / scale) * sign(by) > 0
  last <- if (overshoots) to
  progression(from / scale, by / scale, steps + 1, integer, scale = scale, last = last)
}

plan_counted_steps <- function(from, to, by, length) {
  start <- c(to, from, 1)[1]
  integer <- is.integer(by) && is.integer(if (is.null(to)) from else to)
  progression(start, by, length, integer, anchor = if (is.null(to)) 0 else length - 1)
}

plan_points <- function(from, to, length) {
  ends <- c(from, to)
  integer <- is.integer(c(ends, if (length > 2 || length(ends) < 2) length))
  length <- ceiling(length)
  if (is.null(ends)) {
    return(progression(1, 1, length, integer = TRUE))
  }
  if (length > 2 && isTRUE(from == to)) {
    return(progression(from, 0, length, is.integer(from)))
  }
  if (is.null(to)) to <- from + (length - 1)
  if (is.null(from)) from <- to - (length - 1)
  scale <- scale_for(from, to)
  step <- if (length == 1) 0 else (to / scale - from / scale) / (length - 1)
  progression(
    from / scale, step, length, integer && step == trunc(step),
    scale = scale, last = if (length > 1) to
  )
}
