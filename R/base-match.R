# match() and findInterval(), whose binary searches fuse with what surrounds them, and tabulate().

# Both as flat arrays, in the precision in which `==` would compare them.
as_compared <- function(x, y, .ctx) {
  sides <- lapply(list(x, y), flatten, .ctx)
  if (cpp_stays_single(list(x, y))) lapply(sides, cpp_as_gpu, "single", .ctx) else sides
}

device_match <- function(x, table, nomatch = NA_integer_, incomparables = NULL, .ctx) {
  is_usual <- all(
    are_real(list(x, table, nomatch)), length(nomatch) == 1, length(table) <= .Machine$integer.max,
    is.null(incomparables) || isFALSE(incomparables)
  )
  if (!is_usual) {
    return(NULL)
  }
  sides <- as_compared(x, table, .ctx)
  x <- sides[[1]]
  table <- sides[[2]]
  # A search finds the last of equal values, so the table is sorted from its end.
  order <- length(table) + 1 - cpp_order_by(list(rev(table)), 0, TRUE, .ctx)
  missing <- sum(is.na(table))
  order <- cpp_repeat(order, 1, length(table) - missing, new_shape(), .ctx)
  sorted <- in_memory(cpp_take(table, order, .ctx))
  place <- cpp_count_reached(x, sorted, .ctx)
  found <- choose_by(cpp_take(sorted, place, .ctx) == x, cpp_take(order, place, .ctx), NA, .ctx)
  for (is_kind in if (missing > 0) list(is.nan, is_marked_na)) {
    first <- if (any(is_kind(table))) gpu_which_max(is_kind(table)) else NA
    found <- choose_by(is_kind(x), first, found, .ctx)
  }
  replace_missing(as_type(found, "integer", .ctx), as.integer(as_host(nomatch)), .ctx)
}

# nolint start: object_name_linter. The arguments' names are R's.
device_find_interval <- function(x, vec, rightmost.closed = FALSE, all.inside = FALSE,
                                 left.open = FALSE, ..., .ctx) {
  # nolint end
  has_flags <- are_flags(rightmost.closed, all.inside, left.open)
  if (!all(has_flags, ...length() == 0, are_real(list(x, vec)))) {
    return(NULL)
  }
  sides <- as_compared(x, vec, .ctx)
  x <- sides[[1]]
  vec <- sides[[2]]
  last <- length(vec)
  if (last < 1 + (all.inside || rightmost.closed) || !is_rising(vec)) {
    return(NULL)
  }
  found <- intervals_of(x, vec, rightmost.closed, left.open, .ctx)
  if (all.inside) found <- found + (found == 0) - (found == last)
  as_type(choose_by(is.na(x), NA, found, .ctx), "integer", .ctx)
}

is_rising <- function(x) {
  !anyNA(x) && all(x >= shifted(x, -1), na.rm = TRUE)
}

intervals_of <- function(x, vec, closes_end, left_open, .ctx) {
  last <- length(vec)
  if (left_open) {
    return(last - intervals_of(-x, -rev(vec), closes_end, FALSE, .ctx))
  }
  found <- cpp_count_reached(x, vec, .ctx)
  if (closes_end) found - (x == vec[last]) else found
}

device_tabulate <- function(bin, nbins = max(1L, bin, na.rm = TRUE), .ctx) {
  if (!is_numeric_array(bin)) {
    return(NULL)
  }
  bin <- as_type(bin, "integer", .ctx)
  if (missing(nbins)) nbins <- summarise_arguments("max", list(1L, bin), TRUE, .ctx)
  count <- count_within(nbins, 1, .Machine$integer.max)
  if (!is.null(count)) as_subscripts(cpp_tally(bin, count, .ctx), length(bin), .ctx)
}

declare(
  "match",
  topic = "Order and search", version = device_match, needs = "real numbers, and no `incomparables`"
)
declare(c("%in%", "is.element"), topic = "Order and search", version = r_code_version(name))
declare(
  "findInterval",
  topic = "Order and search", version = device_find_interval, first = "vec",
  needs = "real numbers, and a sorted `vec` with no missing value"
)
declare(
  "tabulate",
  topic = "Groups", version = device_tabulate, needs = "numbers, and at least one bin"
)
