# Sorting and order statistics in compiled loops, by the steps of src/ops/small_arrays.h.

# One thread would hold a launch too long over more.
most_sorted <- 32768L

sortable <- function(x) {
  x <- as_arithmetic(x, double_type)
  if (is_known(size_of(x)) && pin(derive(`>`, size_of(x), known(most_sorted)))) {
    refuse(sprintf("an iteration would sort over %s numbers", format_count(most_sorted)))
  }
  require_that(op("at_most", size_register(size_of(x)), constant(most_sorted)), "room")
  x
}

# The doubles of `array`, in the type of `x`.
as_elements_of <- function(x, array, size, at = identity) {
  new_vector(
    x, size, function(k) convert(load_at(array, at(k)), double_type, x$type), is_cheap = TRUE
  )
}

loop_sort <- function(x, decreasing = known(FALSE)) {
  x <- sortable(x)
  kept <- kept_where(size_of(x), double_type, function(k, keep) {
    value <- convert(element_of(x, k), x$type, double_type)
    when(op("logical_not", op("is_na", value)), keep(value))
  })
  key <- guess("no NA")
  if (!is.null(key)) require_that(op("same", kept$size$reg, size_register(size_of(x))), guess = key)
  long_op("sort", kept$array, kept$size$reg)
  last <- op("minus", kept$size$reg, constant(1L))
  at <- if (pinned_flag(decreasing)) function(k) op("minus", last, k) else identity
  with_shape_of(
    as_elements_of(x, kept$array, if (is.null(key)) kept$size else size_of(x), at),
    list(labels = varying_labels(x))
  )
}

# The keys, and the positions that put them in order.
ordered_keys <- function(x) {
  keys <- scratch_copy(x)
  positions <- new_array(integer_type, size_of(x))
  long_op("order", keys, positions, size_register(size_of(x)))
  c(keys, positions)
}

loop_order <- function(..., decreasing = known(FALSE)) {
  if (...length() != 1) refuse("order() has several keys, or an option")
  x <- sortable(..1)
  positions <- ordered_keys(if (pinned_flag(decreasing)) apply_named("-", list(x)) else x)[2]
  new_vector(
    plain_type(integer_type), size_of(x),
    function(k) op("plus", load_at(positions, k), constant(1L)), is_cheap = TRUE
  )
}

loop_rank <- function(x, na.last = known(TRUE), ties.method = known("average")) {
  share <- c(average = 0.5, min = 0, max = 1, first = NA)[pin(ties.method)]
  if (!pinned_flag(na.last) || is.na(names(share))) refuse("rank() has that option")
  x <- sortable(x)
  if (is.na(share)) {
    return(with_shape_of(loop_order(loop_order(x)), list(labels = x$labels)))
  }
  ranks <- new_array(double_type, size_of(x))
  long_op("rank_by", ordered_keys(x), ranks, size_register(size_of(x)), constant(unname(share)))
  with_shape_of(
    as_elements_of(plain_type(if (share == 0.5) double_type else integer_type), ranks, size_of(x)),
    list(labels = x$labels)
  )
}

# For definitions: sort(x)[ranks], where `x` has no NA.
loop_ranked <- function(x, ranks) {
  x <- sortable(x)
  ranks <- as_numbers(ranks)
  values <- scratch_copy(x)
  count <- size_register(size_of(x))
  bindable(map_elements(list(ranks), x, function(reg) {
    convert(
      long_op("ranked", values, count, inside_position(ranks, reg, size_of(x), NULL)), double_type,
      x$type
    )
  }))
}

defined_median <- function(x, na.rm = FALSE) {
  x <- as.vector(x)
  if (na.rm) x <- x[!is.na(x)]
  count <- length(x)
  if (count == 0L || anyNA(x)) {
    return(x[NA_integer_][1L])
  }
  half <- (count + 1L) %/% 2L
  if (count %% 2L == 1L) loop_ranked(x, half) else mean(loop_ranked(x, c(half, half + 1L)))
}

loop_quantile <- function(x, probs = known(seq(0, 1, 0.25)), na.rm = known(FALSE),
                          names = known(TRUE), type = known(7)) {
  if (!isTRUE(pin(type) == 7)) refuse("quantile() has another `type` than 7")
  values <- as_numbers(call_definition(interpolated_quantiles, x, probs, known(pinned_flag(na.rm))))
  if (!pinned_flag(names)) {
    return(values)
  }
  labels <- if (is_known(probs)) unless_noisy(pin(derive(quantile_labels, probs)))
  if (is.null(labels)) {
    with_shape_of(values, list(labels = unknown_labels))
  } else {
    loop_set_names(values, known(labels))
  }
}

quantile_labels <- function(probs) {
  names(stats::quantile(0, as_host(probs)))
}

interpolated_quantiles <- function(x, probs, na.rm) {
  x <- as.double(x)
  if (na.rm) x <- x[!is.na(x)]
  stopifnot(!anyNA(x), length(x) > 0L, probs >= 0, probs <= 1)
  place <- 1 + (length(x) - 1L) * as.vector(probs)
  ends <- loop_ranked(x, c(floor(place), ceiling(place)))
  low <- ends[seq_along(place)]
  high <- ends[length(place) + seq_along(place)]
  share <- place - floor(place)
  as.double(ifelse(share > 0 & high != low, (1 - share) * low + share * high, low))
}

defined_trimmed_mean <- function(x, trim, na.rm) {
  stopifnot(is.numeric(x), is.numeric(trim), length(trim) == 1L, trim >= 0, trim < 0.5)
  x <- as.vector(x)
  if (na.rm) x <- x[!is.na(x)]
  stopifnot(length(x) > 0L, !anyNA(x))
  dropped <- as.integer(length(x) * trim)
  mean(sort(x)[dropped + seq_len(length(x) - 2L * dropped)])
}

defined_iqr <- function(x, na.rm = FALSE) {
  ends <- quantile(x, c(0.25, 0.75), na.rm, FALSE)
  ends[2L] - ends[1L]
}

defined_mad <- function(x, center = median(x), constant = 1.4826) {
  constant * median(abs(x - center))
}
