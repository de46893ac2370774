# Definitions of groups for compiled loops: table() and tapply(). Where one stops, R's own function
# runs that iteration.

# The `codes` that as.factor() would give `x`, and the `count` of its levels. No code is NA.
loop_groups <- function(x) {
  if (is_known(x) && is.atomic(x$value)) {
    if (pin(derive(anyNA, x))) fail_here()
    levelled <- derive(function(x) as.factor(as_host(x)), x)
    return(new_items(list(codes = derive(as.integer, levelled), count = derive(nlevels, levelled))))
  }
  x <- as_numbers(x)
  if (x$type < text_type) {
    return(call_definition(groups_of_numbers, x))
  }
  if (is.null(x$categories)) refuse("a factor's levels may vary", "Give factor() its `levels`.")
  levels <- derive(function(x) levels(as.factor(x)), x$categories)
  if (!is.factor(x$categories$value)) {
    return(call_definition(function(x, levels) groups_of_numbers(match(x, levels)), x, levels))
  }
  call_definition(groups_of_factor, x, levels, known(unit$may_drop_levels))
}

# R compares other numbers as text, with 15 digits.
groups_of_numbers <- function(x) {
  x <- as.vector(x)
  stopifnot(x == trunc(x), abs(x) < 1e15)
  values <- sort(unique(x))
  list(codes = match(x, values), count = length(values))
}

groups_of_factor <- function(x, levels, may_drop_levels) {
  codes <- match(x, levels)
  stopifnot(!anyNA(codes))
  if (may_drop_levels) stopifnot(tabulate(codes, length(levels)) > 0L)
  list(codes = codes, count = length(levels))
}

loop_table <- function(...) {
  if (!is.null(...names()) || !...length() %in% 1:2) refuse("table() has an option, or 3 variables")
  call_definition(defined_table, ...)
}

defined_table <- function(x, y = NULL) {
  rows <- loop_groups(x)
  stopifnot(length(x) > 0L)
  if (is.null(y)) {
    return(loop_by_level(tabulate(rows$codes, rows$count)))
  }
  columns <- loop_groups(y)
  stopifnot(length(x) == length(y))
  cells <- rows$codes + rows$count * (columns$codes - 1L)
  loop_opaque(matrix(tabulate(cells, rows$count * columns$count), rows$count, columns$count))
}

# nolint start: object_name_linter. The arguments' names are R's.
defined_tapply <- function(X, INDEX, FUN, ..., default = NA, simplify = TRUE) {
  groups <- loop_groups(INDEX)
  stopifnot(simplify, length(X) == length(INDEX), length(X) > 0L)
  results <- sapply(seq_len(groups$count), function(k) {
    members <- X[groups$codes == k]
    stopifnot(length(members) > 0L)
    result <- FUN(members, ...)
    stopifnot(length(result) == 1L)
    result[[1L]]
  })
  loop_by_level(results)
}
# nolint end

# An array with one extent, whose names are a factor's levels.
loop_by_level <- function(x) {
  x <- as_numbers(x)
  if (is_scalar(x)) x <- repeated(x, known(1L))
  loop_opaque(with_shape_of(x, list(extents = list(x$size), labels = unknown_labels)))
}
