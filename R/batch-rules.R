# What each of R's functions does to batches. A rule stops at any case that it lacks.

# These have rules, but need no device version. The second group takes only plain values.
declare("identity", batch = identity)
declare("length", batch = batch_length)
declare("unname", batch = elementwise_rule(name, "none"))
declare(c(":", "is.null", "ncol", "nrow", "seq_len"), batch = plain_only)

plain_only <- function(...) {
  assume(FALSE)
}

# The layout of the widest batch among `operands`, or of a wider constant.
common_layout <- function(operands) {
  layouts <- lapply(Filter(is_batch, operands), `[[`, "layout")
  ragged <- Find(is_ragged, layouts)
  if (!is.null(ragged)) {
    return(ragged)
  }
  widest <- layouts[[which.max(vapply(layouts, `[[`, 0, "width"))]]
  width <- max(vapply(operands, width_of, 0))
  if (width == widest$width) widest else even_layout(widest$count, width)
}

width_of <- function(x) {
  if (!is_batch(x)) length(x) else if (is_ragged(x$layout)) Inf else x$layout$width
}

fills <- function(x, layout) {
  width_of(x) == if (is_ragged(layout)) Inf else layout$width
}

# The elements of a batch or a constant, recycled to fill `layout`. A lone constant stays one.
values_in <- function(x, layout) {
  if (!is_batch(x)) {
    assume(is_real(x) && is.null(dim(x)) && (length(x) == 1 || fills(x, layout)))
    return(if (length(x) == 1) unname(x) else tile(x, layout))
  }
  if (width_of(x) == 1) {
    return(spread(x$values, layout))
  }
  assume(fills(x, layout) && (!is_ragged(layout) || identical(x$layout, layout)))
  relaid(x$values, x$layout, layout)
}

labels_of <- function(x) {
  if (is_batch(x)) x$labels else names(x)
}

tags_of <- function(x) {
  if (is_batch(x)) x$tags
}

# `naming` says which operands can name the result.
elementwise_rule <- function(name, naming) {
  force(naming)
  f <- wrapper_for(name)
  function(...) {
    operands <- list(...)
    layout <- common_layout(operands)
    assume(name != "ifelse" || (is.null(names(operands)) && fills(..1, layout)))
    values <- do.call(f, lapply(operands, values_in, layout))
    assume(is_real(values))
    full <- Filter(function(x) fills(x, layout), operands)
    model <- switch(naming,
      any = Find(function(x) !is.null(labels_of(x)), full),
      first = if (!name %in% c("pmax", "pmin") || fills(..1, layout)) full[[1]]
    )
    is_array <- any(vapply(full, function(x) is_batch(x) && x$is_array, NA))
    new_batch(as_operand(values, NULL), layout, labels_of(model), tags_of(model), is_array)
  }
}

as_batch <- function(x, count, across = FALSE) {
  if (is_batch(x)) {
    return(x)
  }
  assume(is_real(x) && is.null(dim(x)) && length(x) > 0)
  layout <- even_layout(count, length(x), across)
  new_batch(tile(x, layout), layout, names(x))
}

batch_length <- function(x) {
  sizes <- slice_sizes(x$layout)
  if (is_ragged(x$layout)) summary_batch(as_type(sizes, "integer", NULL), x) else as.integer(sizes)
}

batch_places <- function(along.with) {
  layout <- along.with$layout
  if (!is_ragged(layout)) {
    return(seq_len(layout$width))
  }
  new_batch(as_type(slice_places(layout), "integer", NULL), layout)
}

# Subscripts into the labels of `x`, for each of its elements.
tags_for <- function(x) {
  if (is.null(x$tags)) new_batch(slice_places(x$layout), x$layout) else x$tags
}

# The elements of each slice of `x` at the batch `places`, which are positive.
batch_at <- function(x, places) {
  layout <- places$layout
  sizes <- slice_sizes(x$layout)
  if (is_ragged(x$layout)) sizes <- spread(sizes, layout)
  inside <- choose_by(places$values <= sizes, places$values, NA, NULL)
  values <- slice_elements(x$values, x$layout, inside, slice_owners(layout))
  new_batch(values, layout, x$labels, if (!is.null(x$labels)) batch_at(tags_for(x), places))
}

batch_subset <- function(x, i) {
  if (!is_batch(i)) {
    return(subset_by_constant(x, i))
  }
  if (is.logical(i$values)) {
    return(subset_by_mask(as_batch(x, i$layout$count), i))
  }
  assume(!i$is_array && all(i$values >= 1, na.rm = TRUE))
  if (is_batch(x)) {
    return(batch_at(x, new_batch(trunc(i$values), i$layout)))
  }
  assume(is_real(x) && length(dim(x)) != 1)
  new_batch(cpp_take(x, i$values, NULL), i$layout, names(x), if (!is.null(names(x))) i)
}

subset_by_constant <- function(x, i) {
  assume(is.null(dim(i)) && (is.null(x$tags) || !is.character(i)))
  if (is_gpu(i) && !is_ragged(x$layout) && is.null(x$labels)) {
    return(batch_at(x, as_batch(counting(x$layout$width)[i], x$layout$count, x$layout$across)))
  }
  places <- as_host(i)
  if (is_ragged(x$layout)) {
    assume(is.numeric(places) && all(places >= 1))
  } else {
    places <- stats::setNames(seq_len(x$layout$width), if (is.null(x$tags)) x$labels)[places]
    x <- enough_for(x, places)
  }
  result <- batch_at(x, as_batch(trunc(unname(places)), x$layout$count, x$layout$across))
  if (is.null(x$tags)) new_batch(result$values, result$layout, names(places)) else result
}

# The result has no names: a slice of varying length can only be summarised.
subset_by_mask <- function(x, mask) {
  layout <- in_sequence(x$layout)
  assume(width_of(mask) == width_of(x) && !anyNA(mask$values))
  kept <- counting(length(x$values))[values_in(mask, layout)]
  new_batch(
    cpp_take(values_in(x, layout), kept, NULL),
    ragged_layout(slice_totals(mask$values, mask$layout), length(kept))
  )
}

batch_element <- function(x, i) {
  assume(is_batch(x) && !is_ragged(x$layout) && !is_batch(i))
  place <- stats::setNames(seq_len(x$layout$width), if (is.null(x$tags)) x$labels)[[i]]
  summary_batch(slice_elements(x$values, x$layout, place), x)
}

# x[mask] <- value, with one value for each slice.
batch_fill <- function(x, i, value) {
  assume(is_batch(x) && is_batch(i) && is.logical(i$values) && width_of(value) == 1)
  assume(width_of(i) == width_of(x))
  is_chosen <- replace_missing(values_in(i, x$layout), FALSE, NULL)
  values <- choose_by(is_chosen, values_in(value, x$layout), x$values, NULL)
  new_batch(values, x$layout, x$labels, x$tags, x$is_array)
}

batch_reverse <- function(x) {
  sizes <- slice_sizes(x$layout)
  if (!is_ragged(x$layout)) {
    return(subset_by_constant(x, rev(seq_len(sizes))))
  }
  batch_at(x, new_batch(spread(sizes, x$layout) + 1 - slice_places(x$layout), x$layout))
}

end_rule <- function(end_of) {
  force(end_of)
  function(x, n = 6L) {
    assume(!x$is_array && !is_ragged(x$layout))
    subset_by_constant(x, end_of(seq_len(x$layout$width), n))
  }
}

batch_differences <- function(x) {
  assume(!x$is_array && !is_ragged(x$layout))
  elementwise_rule("-", "any")(subset_by_constant(x, -1), subset_by_constant(x, -x$layout$width))
}

batch_join <- function(...) {
  parts <- Filter(Negate(is.null), list(...))
  assume(!any(names(parts) %in% c("recursive", "use.names")))
  count <- Find(is_batch, parts)$layout$count
  parts <- lapply(parts, as_batch, count)
  widths <- vapply(parts, width_of, 0)
  assume(all(is.finite(widths)))
  layout <- even_layout(count, sum(widths), across = TRUE)
  pieces <- lapply(parts, function(x) values_in(x, even_layout(count, width_of(x), across = TRUE)))
  values <- concatenate(unname(pieces), FALSE, NULL)
  if (all(vapply(parts, function(x) is.null(x$tags), NA))) {
    models <- lapply(parts, function(x) stats::setNames(logical(width_of(x)), x$labels))
    return(new_batch(values, layout, names(do.call(c, models))))
  }
  assume(is.null(names(parts)))
  pools <- lapply(parts, function(x) if (is.null(x$labels)) character(width_of(x)) else x$labels)
  tags <- Map(function(x, before) {
    new_batch(tags_for(x)$values + before, tags_for(x)$layout)
  }, parts, cumsum(lengths(pools)) - lengths(pools))
  new_batch(values, layout, unlist(pools), do.call(batch_join, tags))
}
