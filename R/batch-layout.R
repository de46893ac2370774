# Work on many slices of a flat array at once. A layout says where they lie. It is an environment,
# so that two compare without a read of their arrays.

# The slices are the columns of a matrix, or with `across` its rows.
even_layout <- function(count, width, across = FALSE) {
  list2env(list(count = count, width = width, across = across && width > 1 && count > 1))
}

# One after another, each of its own size, and `total` elements in all. `owners` gives the slice of
# each element.
ragged_layout <- function(sizes, total) {
  sizes <- in_memory(sizes + 0)
  starts <- cumsum(sizes) - sizes
  owners <- cpp_count_reached(cpp_positions(total, NULL), starts, NULL)
  list2env(list(
    count = length(sizes), across = FALSE, sizes = sizes, starts = starts, owners = owners
  ))
}

is_ragged <- function(layout) {
  is.null(layout$width)
}

in_sequence <- function(layout) {
  if (layout$across) even_layout(layout$count, layout$width) else layout
}

slice_sizes <- function(layout) {
  if (is_ragged(layout)) layout$sizes else layout$width
}

# One value for each slice, at each of its elements.
spread <- function(values, layout) {
  if (is_ragged(layout)) {
    return(cpp_take(values, layout$owners, NULL))
  }
  each <- if (layout$across) 1 else layout$width
  cpp_repeat(values, each, as.double(layout$count) * layout$width, new_shape(), NULL)
}

# The same values in every slice of an even layout.
tile <- function(values, layout) {
  each <- if (layout$across) layout$count else 1
  cpp_repeat(values, each, as.double(layout$count) * layout$width, new_shape(), NULL)
}

slice_owners <- function(layout) {
  if (is_ragged(layout)) layout$owners else spread(counting(layout$count), layout)
}

# 1, 2, ..., as doubles.
counting <- function(length) {
  cpp_positions(length, NULL) + 1
}

# Each element's place in its slice.
slice_places <- function(layout) {
  if (is_ragged(layout)) {
    counting(length(layout$owners)) - spread(layout$starts, layout)
  } else {
    tile(counting(layout$width), layout)
  }
}

# The elements at `places` of the slices `owners`. The places lie within them, or are NA.
slice_elements <- function(values, layout, places, owners = counting(layout$count)) {
  positions <- if (is_ragged(layout)) {
    cpp_take(layout$starts, owners, NULL) + places
  } else if (layout$across) {
    (places - 1) * layout$count + owners
  } else {
    (owners - 1) * layout$width + places
  }
  cpp_take(values, positions, NULL)
}

# Rearranges values from one even layout to another of the same slices.
relaid <- function(values, from, to) {
  if (from$across == to$across) {
    return(values)
  }
  dim <- if (from$across) c(from$count, from$width) else c(from$width, from$count)
  cpp_permute(reshape_to(values, new_shape(dim), NULL), 2:1, new_shape(), NULL)
}

# Running totals, as doubles, that start afresh wherever `is_first` is TRUE. `kind` is "sum",
# "prod" or "max".
totals_by_runs <- function(values, is_first, kind) {
  marked <- compute("complex", as_type(values, "double", NULL), is_first, .ctx = NULL)
  Re(cpp_cumulate(paste(kind, "by runs"), marked, NULL))
}

# They lie in sequence.
slice_running <- function(values, layout, kind) {
  sequence <- in_sequence(layout)
  totals_by_runs(relaid(values, layout, sequence), slice_places(sequence) == 1, kind)
}

slice_totals <- function(values, layout, kind = "sum") {
  if (!is_ragged(layout) && kind != "prod") {
    sides <- c(layout$count, layout$width, 1)
    return(cpp_reduce_axis(values, if (layout$across) sides else rev(sides), kind, NULL))
  }
  sizes <- slice_sizes(layout)
  totals <- slice_elements(slice_running(values, layout, kind), in_sequence(layout), sizes)
  if (!is_ragged(layout)) {
    return(in_memory(totals))
  }
  in_memory(choose_by(sizes > 0, totals, c(sum = 0, prod = 1, max = -Inf)[[kind]], NULL))
}

# NA where a slice has only missing values.
slice_which_extreme <- function(values, layout, lowest) {
  if (!is_ragged(layout)) {
    in_columns <- relaid(values, layout, in_sequence(layout))
    return(cpp_which_extreme(in_columns, layout$width, FALSE, lowest, NULL))
  }
  if (lowest) values <- -values
  highest <- slice_totals(replace_missing(values, -Inf, NULL), layout, "max")
  is_best <- !is.na(values) & values == spread(highest, layout)
  first <- -slice_totals(choose_by(is_best, -slice_places(layout), -Inf, NULL), layout, "max")
  as_type(choose_by(is.finite(first), first, NA, NULL), "integer", NULL)
}

# The positions that sort each slice, which then lie in sequence.
slice_order <- function(keys, layout, missing_last = TRUE) {
  if (layout$count == 1) {
    return(cpp_order_by(keys, numeric(length(keys)), missing_last, NULL))
  }
  bounds <- c(layout$count, numeric(length(keys)))
  cpp_order_by(c(list(slice_owners(layout)), keys), bounds, missing_last, NULL)
}

# Each element's neighbour, or NA at the ends.
shifted <- function(values, by) {
  cpp_take(values, counting(length(values)) + by, NULL)
}

# TRUE at the first of each run of equal values. A missing value is a run of its own.
starts_run <- function(sorted, .ctx) {
  replace_missing(sorted != shifted(sorted, -1), TRUE, .ctx)
}

# As doubles. Missing values rank in their order, at one end. `noise` settles the order of ties.
slice_ranks <- function(values, layout, ties, missing_last = TRUE, noise = NULL) {
  order <- slice_order(c(list(values), if (!is.null(noise)) list(noise)), layout, missing_last)
  places <- slice_places(in_sequence(layout))
  if (!ties %in% c("first", "random")) {
    sorted <- in_memory(cpp_take(values, order, NULL))
    is_first <- places == 1 | starts_run(sorted, NULL)
    is_last <- replace_missing(shifted(is_first, 1), TRUE, NULL)
    positions <- counting(length(values))
    lowest <- function() cummax(choose_by(is_first, positions, 0, NULL))
    highest <- function() rev(cummin(rev(choose_by(is_last, positions, Inf, NULL))))
    places <- places - positions + switch(ties,
      min = lowest(),
      max = highest(),
      average = (lowest() + highest()) / 2,
      last = lowest() + highest() - positions
    )
  }
  cpp_unsort(places, order, NULL)
}
