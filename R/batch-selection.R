# A few ranks of each long slice, without sorting it. A bound for each slice rules most elements
# out, and only the others are sorted. The layouts are even.

# The `positions` of the elements that `mask` keeps, in the order that sorts each slice; and the
# `sizes` and `starts` of the slices among those.
sorted_survivors <- function(values, layout, mask) {
  kept <- in_memory(counting(length(values))[mask])
  owners <- in_memory(as_type(cpp_take(slice_owners(layout), kept, NULL), "integer", NULL))
  order <- cpp_order_by(list(owners, cpp_take(values, kept, NULL)), c(layout$count, 0), TRUE, NULL)
  sizes <- cpp_tally(owners, layout$count, NULL)
  list(positions = cpp_take(kept, order, NULL), sizes = sizes, starts = cumsum(sizes) - sizes)
}

# The same `places` of each slice, in a layout like `layout`.
slice_columns <- function(values, layout, places) {
  dim <- c(layout$count, layout$width)
  if (layout$across) {
    reshape_to(values, new_shape(dim), NULL)[, places]
  } else {
    reshape_to(values, new_shape(rev(dim)), NULL)[places, ]
  }
}

# order(slice)[1:k] for each, in sequence. Of any `k` disjoint parts of a slice, the highest minimum
# is no less than the k-th lowest value. The parts interleave, so that sorted data are no worse.
lowest_places <- function(values, layout, k) {
  count <- layout$count
  scores <- replace_missing(-as_type(in_double(values, NULL), "double", NULL), -Inf, NULL)
  steps <- layout$width %/% k
  extents <- if (layout$across) c(count * k, steps, 1) else c(k, steps, count)
  best <- cpp_reduce_axis(slice_columns(scores, layout, seq_len(steps * k)), extents, "max", NULL)
  bounds <- -slice_totals(-best, even_layout(count, k, layout$across), "max")
  found <- sorted_survivors(values, layout, scores >= spread(bounds, layout))
  firsts <- even_layout(count, k)
  positions <- cpp_take(found$positions, spread(found$starts, firsts) + slice_places(firsts), NULL)
  in_memory(cpp_take(slice_places(layout), positions, NULL))
}

# A function that gives the values at the one or two middle ranks of each slice, in which none is
# missing. A sample's own middle gives the bounds. NULL if slices are short, or the bounds miss.
middle_reader <- function(values, layout) {
  if (is_ragged(layout) || layout$width < 4096) {
    return(NULL)
  }
  size <- layout$width %/% 16
  sampled <- even_layout(layout$count, size, layout$across)
  sample <- flatten(slice_columns(values, layout, 16 * seq_len(size)), NULL)
  sorted <- cpp_take(sample, slice_order(list(sample), sampled), NULL)
  # Six standard deviations of the median's place in the sample.
  bound <- function(side) {
    place <- round(size / 2 + side * 3 * sqrt(size))
    spread(in_memory(slice_elements(sorted, in_sequence(sampled), place)), layout)
  }
  low <- bound(-1)
  below <- slice_totals(values < low, layout)
  found <- sorted_survivors(values, layout, values >= low & values <= bound(1))
  if (all(below < layout$width %/% 2 & below + found$sizes > layout$width %/% 2)) {
    function(ranks) {
      cpp_take(values, cpp_take(found$positions, found$starts + ranks - below, NULL), NULL)
    }
  }
}
