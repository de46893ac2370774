# The operations in which derivatives are written, beside R's operators. Each takes plain, resident
# or traced values, and its own derivative is another of them.

is_for_device <- function(size, ...) {
  size >= the$tape$long || holds_resident(list(...))
}

# A `value` that was made from `x` alone. adjoint(g) must need none of the traced values. With no
# `adjoint`, the value is the elements of `x` in their order, recycled.
linear_step <- function(value, x, adjoint = NULL) {
  traced(value, list(x), if (!is.null(adjoint)) only_adjoint(adjoint))
}

only_adjoint <- function(adjoint) {
  force(adjoint)
  function(g, open) list(adjoint(g))
}

flat <- function(x) {
  .Call(`_gpuvec_cpp_flat`, x)
}

in_shape <- function(x, shape) {
  value <- value_of(x)
  value <- if (is_gpu(value)) {
    reshape_to(value, shape, NULL)
  } else {
    `attributes<-`(
      as.vector(value), list(dim = shape[[1]], names = shape[[3]], dimnames = shape[[2]])
    )
  }
  linear_step(value, x)
}

as_extents <- function(x, ...) {
  dim <- as.integer(c(...))
  if (identical(dim(x), dim)) x else in_shape(x, new_shape(dim))
}

# The `size` numbers that follow `before`.
places_after <- function(before, size) {
  before + if (size >= the$tape$long) counting(size) else seq_len(size)
}

# Each element `each` times, recycled to `size`.
copied <- function(x, size, each = 1) {
  count <- length(x)
  if (count == size && each == 1) {
    return(flat(x))
  }
  value <- value_of(x)
  value <- if (is_for_device(size, value)) {
    cpp_repeat(value, each, size, new_shape(), NULL)
  } else {
    rep(as.vector(value), each = each, length.out = size)
  }
  recycled_into(value, x, each)
}

# The adjoint of copied(): the total of each element's copies.
folded <- function(x, count, each = 1) {
  size <- length(x)
  if (size == count && each == 1) {
    return(x)
  }
  if (count == 0 || size %% (count * each) != 0) {
    return(added_at(x, copied(places_after(0, count), size, each), count))
  }
  value <- value_of(x)
  if (count == 1) {
    value <- sum(value)
  } else {
    if (size > count * each) value <- totals_along(value, c(count * each, size / count / each, 1))
    if (each > 1) value <- totals_along(value, c(1, each, count))
  }
  linear_step(value, x, function(g) copied(g, size, each))
}

# Along the second of three `extents`, of which the first or the last is 1.
totals_along <- function(x, extents) {
  if (is_resident(x)) {
    cpp_reduce_axis(x, extents, "sum", NULL)
  } else if (extents[3] == 1) {
    .rowSums(x, extents[1], extents[2])
  } else {
    .colSums(x, extents[2], extents[3])
  }
}

# The elements at `places`, which lie within `x` or are NA.
taken_at <- function(x, places, missing = NA_real_) {
  value <- value_of(x)
  value <- if (is_for_device(0, value, places)) {
    cpp_take(value, places, NULL)
  } else {
    as.vector(value)[as.double(places)]
  }
  if (!is.na(missing)) value <- chosen(is.na(places), missing, value)
  linear_step(value, x, adding_at(places, length(x)))
}

# The adjoint of taken_at(): for each of `count` places, the total of the elements that go there.
added_at <- function(x, places, count) {
  value <- value_of(x)
  scatter <- if (is_for_device(count, value, places)) scatter_on_device else scatter_on_host
  linear_step(scatter(value, places, count), x, function(g) taken_at(g, places, 0))
}

scatter_on_host <- function(x, places, count) {
  totals <- numeric(count)
  is_kept <- !is.na(places)
  places <- places[is_kept]
  if (length(places) > 1 && anyDuplicated(places) > 0) {
    totals[unique(places)] <- rowsum(x[is_kept], places, FALSE)
  } else {
    totals[places] <- x[is_kept]
  }
  totals
}

# Atomic additions would need no sort, but their order, and so the result, would vary.
scatter_on_device <- function(x, places, count) {
  places <- as_operand(places, NULL)
  if (!isFALSE(traceable("is.unsorted")(places, strictly = TRUE)) || anyNA(places)) {
    groups <- if (count > 0) grouped(list(codes = places, cells = count), NULL)
    if (is.null(groups)) {
      return(gpu_fill(0, count))
    }
    x <- slice_totals(cpp_take(x, groups$order, NULL), groups$layout)
    places <- groups$codes
  }
  if (length(x) == count) x else assign_to(gpu_fill(0, count), list(places), x, NULL)
}

# `test` has no NA. The branches are as long, or are single numbers.
chosen <- function(test, yes, no) {
  branches <- list(yes, no)
  values <- untraced(branches)
  value <- if (is_for_device(0, test, values)) {
    choose_by(test, values[[1]], values[[2]], NULL)
  } else {
    ifelse(as.vector(test), values[[1]], values[[2]]) + 0
  }
  wanted <- which(are_traced(branches))
  traced(value, branches, function(g, open) {
    lapply(wanted, function(k) if (k == 1) chosen(test, g, 0) else chosen(test, 0, g))
  })
}

is_true <- function(test) {
  !is.na(test) & test
}

# Zero times anything is zero: see src/bridge/gradient/partials.h.
strong_product <- function(a, b) {
  .Call(`_gpuvec_cpp_strong_product`, a, b)
}

# The bridge calls this with the `value` of such a product.
traced_product <- function(value, a, b) {
  cpp_record_partials(value, list(e1 = a, e2 = b), partials$`*`, NULL)
}

strong_ratio <- function(a, b) {
  strong_product(a, 1 / b)
}
