# Definitions of sets, counts and runs for compiled loops. Where one stops, R's own function runs
# that iteration.

defined_in <- function(x, table) {
  match(x, table, 0L) > 0L
}

defined_duplicated <- function(x) {
  stopifnot(!is.matrix(x))
  match(x, x) < seq_along(x)
}

defined_any_duplicated <- function(x) {
  match(TRUE, duplicated(x), 0L)
}

defined_unique <- function(x) {
  unname(x[!duplicated(x)])
}

# Versions of R differ over the type that unlike or empty sets give.
require_like_sets <- function(x, y) {
  stopifnot(is.double(x) == is.double(y), is.numeric(x), is.numeric(y), length(x) > 0)
}

defined_setdiff <- function(x, y) {
  require_like_sets(x, y)
  unique(x[!x %in% y])
}

defined_intersect <- function(x, y) {
  require_like_sets(x, y)
  unique(x[x %in% y])
}

defined_union <- function(x, y) {
  require_like_sets(x, y)
  unique(c(x, y))
}

defined_tabulate <- function(bin, nbins = max(1L, bin)) {
  stopifnot(is.numeric(bin), !anyNA(bin))
  counts <- integer(nbins)
  for (k in as.integer(bin)) if (k >= 1L && k <= length(counts)) counts[k] <- counts[k] + 1L
  counts
}

defined_find_interval <- function(x, vec) {
  stopifnot(is.numeric(x), is.numeric(vec), !anyNA(x), vec == cummax(vec))
  places <- integer(length(x))
  for (k in seq_along(x)) places[k] <- sum(vec <= x[[k]])
  places
}

defined_rle <- function(x) {
  stopifnot(loop_is_bare(x), length(x) > 0L, !anyNA(x))
  lengths <- integer(length(x))
  runs <- 0L
  for (k in seq_along(x)) {
    if (k == 1L || x[k] != x[k - 1L]) runs <- runs + 1L
    lengths[runs] <- lengths[runs] + 1L
  }
  lengths <- lengths[seq_len(runs)]
  classed_result(lengths = lengths, values = x[cumsum(lengths)])
}

loop_is_bare <- function(x) {
  x <- as_numbers(x)
  known(x$type <= text_type && is.null(c(x$extents, x$labels, x$margins)))
}
