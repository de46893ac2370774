# match(), findInterval() and tabulate(): binary searches, which fuse with what surrounds them.

device_match <- function(x, table, nomatch = NA_integer_, incomparables = NULL, call) {
  is_usual <- all(
    are_real(list(x, table, nomatch)), length(nomatch) == 1, length(table) <= .Machine$integer.max,
    is.null(incomparables) || isFALSE(incomparables)
  )
  if (!is_usual) {
    return(NULL)
  }
  x <- flatten(x, call)
  table <- flatten(table, call)
  # A search finds the last of equal values, so the table is sorted from its end.
  order <- length(table) + 1 - cpp_order_by(list(rev(table)), 0, TRUE, call)
  missing <- sum(is.na(table))
  order <- cpp_repeat(order, 1, length(table) - missing, new_shape(), call)
  sorted <- gpu_eval(cpp_take(table, order, call))
  place <- cpp_count_reached(x, sorted, call)
  found <- choose_by(cpp_take(sorted, place, call) == x, cpp_take(order, place, call), NA, call)
  for (is_kind in if (missing > 0) list(is.nan, is_marked_na)) {
    first <- if (any(is_kind(table))) gpu_which_max(is_kind(table)) else NA
    found <- choose_by(is_kind(x), first, found, call)
  }
  replace_missing(as_type(found, "integer", call), as.integer(as_host(nomatch)), call)
}

# nolint start: object_name_linter. The arguments' names are R's.
device_find_interval <- function(x, vec, rightmost.closed = FALSE, all.inside = FALSE, left.open = FALSE,
                           ..., call) {
  # nolint end
  has_flags <- are_flags(rightmost.closed, all.inside, left.open)
  if (!all(has_flags, ...length() == 0, are_real(list(x, vec)))) {
    return(NULL)
  }
  x <- flatten(x, call)
  vec <- flatten(vec, call)
  last <- length(vec)
  if (last < 1 + (all.inside || rightmost.closed) || !is_rising(vec)) {
    return(NULL)
  }
  found <- intervals_of(x, vec, rightmost.closed, left.open, call)
  if (all.inside) found <- found + (found == 0) - (found == last)
  as_type(choose_by(is.na(x), NA, found, call), "integer", call)
}

is_rising <- function(x) {
  !anyNA(x) && all(x >= shifted(x, -1), na.rm = TRUE)
}

intervals_of <- function(x, vec, closes_end, left_open, call) {
  last <- length(vec)
  if (left_open) {
    return(last - intervals_of(-x, -rev(vec), closes_end, FALSE, call))
  }
  found <- cpp_count_reached(x, vec, call)
  if (closes_end) found - (x == vec[last]) else found
}

device_tabulate <- function(bin, nbins = max(1L, bin, na.rm = TRUE), call) {
  if (!is_numeric_array(bin)) {
    return(NULL)
  }
  bin <- as_type(bin, "integer", call)
  if (missing(nbins)) nbins <- summarise_arguments("max", list(1L, bin), TRUE, call)
  count <- count_within(nbins, 1, .Machine$integer.max)
  if (!is.null(count)) {
    reached <- cpp_count_reached(cpp_positions(count + 1, call), cpp_sort(bin, FALSE, call), call)
    as_subscripts(diff(gpu_eval(reached)), length(bin), call)
  }
}
