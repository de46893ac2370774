# The derivatives of subscripts, assignments, joins and reshapes, which only move elements.
#
# One rule serves any such function. Called on the elements' places in place of their values, it
# says where each element of its result came from. The others here spare that rule's sort.

# The place of the argument that R would match to `name`, which is the first formal.
first_argument <- function(values, name = "x") {
  names <- if (is.null(names(values))) "" else names(values)
  c(which(names == name), which(names == ""), 1L)[1]
}

# The value of a function that takes elements from the arguments at `data`, and from no others.
moved_value <- function(name, values, data) {
  if (any(are_traced(values[-data]))) refuse_derivative("a subscript or a size is a parameter")
  value_by_r(name, values)
}

moved <- function(name, values, data, value = moved_value(name, values, data)) {
  traced(value, values[data], moves_back(name, values, data))
}

# It keeps no values, so a loop that assigns to a vector does not keep each version of it.
moves_back <- function(name, values, data) {
  is_wanted <- are_traced(values[data])
  sources <- untraced(values[data])
  shapes <- lapply(sources, shape_of)
  sizes <- lengths(sources, use.names = FALSE)
  starts <- cumsum(sizes * is_wanted) - sizes * is_wanted
  is_placed <- holds_resident(untraced(values))
  values[data] <- sources <- list(NULL)
  force(name)
  function(g, open) {
    for (k in which(sizes > 0)) {
      places <- if (is_wanted[k]) places_after(starts[k], sizes[k]) else copied(0, sizes[k])
      values[[data[k]]] <- in_shape(
        if (is_placed) as_operand(places, NULL) else places, shapes[[k]]
      )
    }
    places <- flat(value_by_r(name, values))
    all <- added_at(g, chosen(is_true(places > 0), places, NA), sum(sizes[is_wanted]))
    pieces_of(all, starts[is_wanted], sizes[is_wanted])
  }
}

pieces_of <- function(x, starts, sizes) {
  lapply(seq_along(sizes), function(k) {
    if (sizes[k] == length(x)) x else taken_at(x, places_after(starts[k], sizes[k]))
  })
}

# `value` holds the elements of the `parts`, end to end.
joined <- function(value, parts) {
  is_wanted <- are_traced(parts)
  sizes <- lengths(untraced(parts), use.names = FALSE)
  traced(value, parts, pieces_back((cumsum(sizes) - sizes)[is_wanted], sizes[is_wanted]))
}

pieces_back <- function(starts, sizes) {
  force(starts)
  force(sizes)
  function(g, open) pieces_of(g, starts, sizes)
}

moving_derivative <- function(name) {
  force(name)
  function(...) moved(name, list(...), first_argument(list(...)))
}

# The elements keep their order. Another argument may be traced, to be kept as an attribute.
reshaping_derivative <- function(name) {
  first <- names(formals(args(r_named(name))))[1]
  function(...) {
    place <- first_argument(list(...), first)
    x <- ...elt(place)
    if (!is_traced(x)) {
      return(value_by_r(name, list(...), identity))
    }
    value <- value_by_r(name, replace(list(...), place, list(value_of(x))), identity)
    if (!is_real(value) || length(value) != length(x) || !is_unclassed(value)) {
      refuse_derivative("its result is not the same numbers")
    }
    linear_step(value, x)
  }
}

adding_at <- function(places, count) {
  force(places)
  force(count)
  function(g) added_at(g, places, count)
}

subscript_derivative <- function(name) {
  force(name)
  function(...) {
    values <- arguments(...)
    is_factor <- vapply(values, is.factor, NA)
    values[is_factor] <- lapply(values[is_factor], function(i) by_length(cpp_codes(i)))
    if (holds_resident(values[-1])) values[[1]] <- on_device(values[[1]])
    if (any(vapply(values[-1], is.logical, NA) & lengths(values[-1]) > 1)) note_unused_values()
    moved(name, values, 1L)
  }
}

# A traced value keeps its step, and moves however short it is.
on_device <- function(x) {
  value <- as_operand(value_of(x), NULL)
  if (is_traced(x)) cpp_with_step_of(value, x) else value
}

assignment_derivative <- function(name) {
  force(name)
  function(...) {
    values <- arguments(...)
    last <- length(values)
    if (is.list(values[[1]])) {
      if (name != "[[<-") values[[last]] <- as.list(values[[last]])
      return(value_by_r(name, values, identity))
    }
    if (holds_resident(untraced(values[-1]))) values[[1]] <- on_device(c_or_empty(values[[1]]))
    moved(name, values, c(1L, last))
  }
}

c_or_empty <- function(x) {
  if (is.null(x)) numeric() else x
}

traced_c <- function(..., recursive = FALSE, use.names = TRUE) {
  parts <- list(...)
  if (!recursive && any(vapply(parts, is.list, NA))) {
    parts[are_traced(parts)] <- lapply(parts[are_traced(parts)], as.list)
    return(do.call(c, c(parts, use.names = use.names)))
  }
  traced_unlist(parts, use.names = use.names)
}

traced_unlist <- function(x, recursive = TRUE, use.names = TRUE) {
  if (!is.list(x)) {
    return(x)
  }
  if (!any(are_traced(leaves_of(x)))) {
    return(value_by_r("unlist", list(x, recursive, use.names)))
  }
  if (!recursive && any(vapply(x, is.list, NA))) {
    return(do.call(traced_c, c(x, use.names = use.names)))
  }
  joined(value_by_r("unlist", list(map_leaves(x, value_of), TRUE, use.names)), leaves_of(x))
}

leaves_of <- function(x) {
  if (!is.list(x)) {
    return(list(x))
  }
  x <- unname(as.list(x))
  if (any(vapply(x, is.list, NA))) do.call(c, lapply(x, leaves_of)) else x
}

map_leaves <- function(x, change) {
  if (is.list(x)) map_items(x, map_leaves, change) else change(x)
}

binding_derivative <- function(name) {
  force(name)
  function(...) {
    values <- list(...)
    data <- setdiff(seq_along(values), which(names(values) == "deparse.level"))
    value <- moved_value(name, values, data)
    is_whole <- name == "cbind" && all(vapply(values[data], NROW, 0) == nrow(value))
    if (is_whole) joined(value, values[data]) else moved(name, values, data, value)
  }
}

recycled_into <- function(value, x, each = 1) {
  count <- length(x)
  linear_step(value, x, if (each != 1) function(g) folded(g, count, each))
}

traced_matrix <- function(...) {
  value <- moved_value("matrix", list(...), first_argument(list(...), "data"))
  given <- with_arguments_of("matrix", quote(environment()))(...)
  if (!given$byrow) {
    return(recycled_into(value, given$data))
  }
  count <- length(given$data)
  linear_step(value, given$data, function(g) folded(t(as_extents(g, dim(value))), count))
}

traced_array <- function(data, ...) {
  recycled_into(moved_value("array", list(data, ...), 1L), data)
}

traced_rep <- function(x, times = 1, length.out = NA, each = 1) {
  values <- list(x, times = times, length.out = length.out, each = each)
  value <- moved_value("rep", values, 1L)
  if (length(times) == 1) recycled_into(value, x, trunc(each)) else moved("rep", values, 1L, value)
}

traced_t <- function(x) {
  value <- value_by_r("t", list(x))
  extents <- dim(value)
  linear_step(value, x, function(g) t(as_extents(g, extents)))
}

traced_aperm <- function(a, perm = NULL) {
  value <- moved_value("aperm", list(a, perm), 1L)
  extents <- dim(value)
  if (is.character(perm)) perm <- match(perm, names(dimnames(a)))
  back <- if (!is.null(perm)) order(perm)
  linear_step(value, a, function(g) traceable("aperm")(as_extents(g, extents), back))
}

traced_diag <- function(x, ...) {
  if (...length() == 0 && length(x) == 1 && is.null(dim(x))) {
    refuse_derivative("diag() of one number takes it for a size; use diag(x, nrow = length(x))")
  }
  moved("diag", list(x, ...), 1L)
}

# Newer R takes a first row too, whose numbers would pass for places.
traced_toeplitz <- function(x, ...) {
  if (...length() > 0) refuse_derivative("it has more arguments than the first column")
  moved("toeplitz", list(x), 1L)
}

traced_sort <- function(x, decreasing = FALSE, na.last = NA, partial = NULL, method = NULL) {
  x[traceable("order")(x, decreasing = decreasing, na.last = na.last)]
}

traced_split <- function(x, f, ...) {
  lapply(split(seq_along(x), f, ...), function(places) x[places])
}

traced_elements <- function(x) {
  stats::setNames(lapply(seq_along(x), function(k) x[[k]]), names(x))
}
