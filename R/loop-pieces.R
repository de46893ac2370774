# A list as what a compiled loop runs over, such as the result of split(). Its elements are laid end
# to end, and each iteration reads its own *piece*.

# About what R takes to pack one element, in nanoseconds.
packing_cost <- 2000

is_list_of_pieces <- function(x) {
  typeof(x) == "list" && length(x) > 0 && all(oldClass(x) == "data.frame") &&
    (is.atomic(.subset2(x, 1)) || is.data.frame(.subset2(x, 1)))
}

piece_in_turn <- function(x) {
  first <- derive(.subset2, x, known(1L))
  is_frame <- is.data.frame(first$value)
  sizes <- derive(piece_sizes, x)
  if (is.null(sizes$value)) refuse("the elements of its list are not plain, or not alike")
  starts <- as_numbers(derive(function(sizes) cumsum(sizes) - sizes, sizes))
  start <- element_of(starts, unit$iteration)
  size <- if (pin(derive(function(sizes) all(sizes == sizes[1]), sizes))) {
    derive(max, sizes)
  } else {
    varying_size(element_of(as_numbers(sizes), unit$iteration), derive(max, sizes))
  }
  piece_of <- function(column) {
    packed <- derive(packed_pieces, x, known(column))
    if (is.null(packed$value)) refuse("the elements of its list are not plain, or not alike")
    packed <- as_numbers(packed)
    new_vector(packed, size, function(k) element_of(packed, op("plus", start, k)), is_cheap = TRUE)
  }
  if (!is_frame) {
    return(piece_of(NULL))
  }
  columns <- lapply(seq_along(first$value), function(k) delayed(function() piece_of(k)))
  new_items(stats::setNames(columns, names(first$value)), "data.frame")
}

# The length or the rows of each element. NULL unless they are all vectors, or all data frames with
# the same columns.
piece_sizes <- function(x) {
  x <- unname(unclass(x))
  sizes <- if (!is.data.frame(x[[1]])) {
    if (!any(vapply(x, is.list, NA))) lengths(x)
  } else if (are_all_same(c(lapply(x, oldClass), "data.frame")) && are_all_same(lapply(x, names))) {
    vapply(x, .row_names_info, 0L, 2L)
  }
  if (sum(as.double(sizes)) < 2^31 && !cpp_holdings(x)$has_handles) sizes
}

# The elements end to end, or this `column` of each. NULL unless they have one type, and are all
# plain or all factors with the same levels.
packed_pieces <- function(x, column) {
  pieces <- if (is.null(column)) unname(unclass(x)) else lapply(unname(x), .subset2, column)
  kept <- attributes(pieces[[1]])
  is_plain <- is.null(kept) || (is.factor(pieces[[1]]) && length(kept) == 2)
  if (is_plain && is.atomic(pieces[[1]]) && are_all_same(lapply(pieces, typeof)) &&
        are_all_same(lapply(pieces, attributes))) {
    `attributes<-`(unlist(if (is.null(kept)) pieces else lapply(pieces, unclass)), kept)
  }
}
