# Parts of a gpu_sparse: x[i, j] and diag().

#' @export
`[.gpu_sparse` <- function(x, ..., drop = TRUE) {
  .ctx <- sys.call()
  subscripts <- arguments(...)
  axes <- if (length(subscripts) == 2 && is_flag(drop)) sparse_axes(x, subscripts, .ctx)
  part <- if (!is.null(axes)) sparse_part(x, axes$positions, .ctx)
  if (is.null(part)) {
    given <- c(list(x), subscripts, if (!missing(drop)) list(drop = drop))
    return(result_from_host("[", given, .ctx))
  }
  part <- new_sparse(part$data, part$dim, axes$labels, part$transposed)
  if (drop && min(dim(part)) == 1) sparse_line(part, .ctx) else part
}

# The `positions` on each axis, NULL for a gap, and the `labels` that they pick. NULL leaves to
# Matrix the subscripts that pick nothing, and those to which it objects.
sparse_axes <- function(x, subscripts, .ctx) {
  axes <- unless_refused(resolve_axes(x, subscripts, .ctx))
  positions <- list(NULL, NULL)
  for (k in which(!is.null(axes) & !cpp_gaps(subscripts))) {
    subscript <- axes$subscripts[[k]]
    is_usual <- is_real(subscript) && !(is.logical(subscript) && length(subscript) > dim(x)[k])
    found <- if (is_usual) unless_refused(cpp_pick_elements(counting(dim(x)[k]), subscript, .ctx))
    if (length(found) == 0 || anyNA(found)) {
      return(NULL)
    }
    positions[[k]] <- found
  }
  if (!is.null(axes) && length(x) > 0) list(positions = positions, labels = axes$labels)
}

# The axis whose lines are stored together goes first. NULL if the part has too many elements.
sparse_part <- function(x, positions, .ctx) {
  if (all(lengths(positions) == 0)) {
    return(with_sparse_values(x, identity, .ctx))
  }
  for (axis in if (x$transposed) 1:2 else 2:1) {
    if (!is.null(positions[[axis]]) && !is.null(x)) {
      x <- sparse_lines(x, axis, positions[[axis]], .ctx)
    }
  }
  x
}

# Some rows, for `axis` 1, or some columns.
sparse_lines <- function(x, axis, positions, .ctx) {
  lines <- cpp_sparse_lines(x$data, (axis == 1) != x$transposed, .ctx)
  firsts <- cpp_take(lines$starts, positions, .ctx)
  sizes <- cpp_take(lines$starts, positions + 1, .ctx) - firsts
  total <- sum(sizes + 0)
  if (total < 2^31) {
    layout <- ragged_layout(sizes, total)
    entries <- in_memory(spread(firsts, layout) + slice_places(layout))
    extents <- c(dim(x)[3 - axis], length(positions))
    indices <- cpp_take(lines$indices, entries, .ctx) + 1
    data <- sparse_data(extents, sizes, indices, cpp_take(lines$values, entries, .ctx), .ctx)
    new_sparse(data, if (axis == 1) rev(extents) else extents, NULL, axis == 1)
  }
}

# Zeros, with `values` at `places`. Those are distinct, or 0 for a value that is left out.
scattered <- function(values, places, length, .ctx) {
  zeros <- in_precision_of(gpu_fill(0, length), values, .ctx)
  is_inside <- places >= 1
  assign_to(zeros, list(places[is_inside]), values[is_inside], .ctx)
}

# A matrix of one row or one column, as a vector.
sparse_line <- function(x, .ctx) {
  entries <- sparse_entries(x, .ctx)
  values <- scattered(entries$values, entries$rows + entries$columns - 1, length(x), .ctx)
  labels <- if (length(x) > 1) dimnames(x)[[which.max(dim(x))]]
  reshape_to(values, new_shape(names = labels), .ctx)
}

sparse_diagonal <- function(x, .ctx) {
  entries <- sparse_entries(x, .ctx)
  scattered(entries$values, entries$rows * (entries$rows == entries$columns), min(dim(x)), .ctx)
}
