# The rules for sorting, ranks, extremes and quantiles on batches.

# R gives nothing for a slice of missing values, and so a list.
extreme_rule <- function(lowest) {
  force(lowest)
  function(x) {
    places <- summary_batch(slice_which_extreme(x$values, x$layout, lowest), x)
    assume(!anyNA(places$values))
    new_batch(places$values, places$layout, x$labels, batch_at(x, places)$tags)
  }
}

batch_order <- function(x, ..., decreasing = FALSE, na.last = TRUE) {
  assume(is_flag(decreasing) && is_flag(na.last) && is.null(...names()))
  keys <- lapply(list(x, ...), function(key) {
    assume(fills(key, x$layout))
    values_in(key, x$layout) * if (decreasing) -1L else 1L
  })
  layout <- in_sequence(x$layout)
  as_places <- function(places, layout) new_batch(as_type(places, "integer", NULL), layout)
  whole <- function() {
    as_places(cpp_take(slice_places(x$layout), slice_order(keys, x$layout, na.last), NULL), layout)
  }
  if (length(keys) > 1 || !na.last || is_ragged(layout)) {
    return(whole())
  }
  deferred_batch(whole(), layout, function(k) {
    if (k > layout$width / 64) {
      return(whole())
    }
    as_places(lowest_places(keys[[1]], x$layout, k), even_layout(layout$count, k))
  })
}

batch_sort <- function(x, decreasing = FALSE, na.last = NA) {
  assume(is_flag(na.last) || (identical(na.last, NA) && !anyNA(x$values)))
  order <- batch_order(x, decreasing = decreasing, na.last = !isFALSE(na.last))
  if (is.null(order$first) || !is.null(x$labels)) {
    return(batch_at(x, order))
  }
  deferred_batch(batch_at(x, order), order$layout, function(k) batch_at(x, order$first(k)))
}

batch_ranks <- function(x, na.last = TRUE, ties.method = "average") {
  ties <- match.arg(ties.method, setdiff(ties_methods, "random"))
  assume(is_flag(na.last) || identical(na.last, "keep"))
  ranks <- slice_ranks(x$values, x$layout, ties, !isFALSE(na.last))
  new_batch(finished_ranks(ranks, x$values, ties, na.last, NULL), x$layout, x$labels, x$tags)
}

# How many values each slice has that are not missing, and a function that gives one of any rank
# from each.
slice_rank_reader <- function(x, wants_middle = FALSE) {
  has_missing <- anyNA(x$values)
  counts <- present_counts(x, has_missing)
  middle <- if (wants_middle && !has_missing) middle_reader(x$values, x$layout)
  if (!is.null(middle)) {
    return(list(counts = counts, has_missing = FALSE, at = middle))
  }
  sorted <- cpp_take(x$values, slice_order(list(x$values), x$layout), NULL)
  at <- function(ranks) {
    inside <- compute("pmin", FALSE, compute("pmax", FALSE, ranks, 1, .ctx = NULL), counts,
      .ctx = NULL
    )
    slice_elements(sorted, in_sequence(x$layout), choose_by(inside > 0, inside, NA, NULL))
  }
  list(counts = counts, has_missing = has_missing, at = at)
}

batch_median <- function(x, na.rm = FALSE) {
  assume(is_flag(na.rm))
  reader <- slice_rank_reader(x, wants_middle = TRUE)
  counts <- gpu_fill(0, x$layout$count) + reader$counts
  is_known <- counts > 0 & (na.rm | counts == slice_sizes(x$layout))
  low <- reader$at(floor((counts + 1) / 2))
  high <- reader$at(floor(counts / 2) + 1)
  # Whole numbers stay whole unless some slice has to average two.
  if (is.double(low) || any(is_known & counts %% 2 == 0)) {
    sums <- low * 1 + high
    low <- choose_by(is.finite(sums), sums / 2, low / 2 + high / 2, NULL)
  }
  summary_batch(in_memory(choose_by(is_known, low, NA, NULL)), x)
}

batch_quantiles <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7) {
  probs <- as_host(probs)
  labels <- names(stats::quantile(0, probs, names = names, type = type))
  # For some types, whether R keeps whole numbers depends on its version.
  assume(is_flag(na.rm) && length(probs) > 0 && !anyNA(probs) && (type == 7 || is.double(x$values)))
  reader <- slice_rank_reader(x)
  assume(na.rm || !reader$has_missing)
  counts <- as_host(reader$counts)
  quantiles <- lapply(pmin(pmax(probs, 0), 1), function(p) {
    places <- quantile_places(p, counts, type, NULL)
    weight <- places$weight
    low <- reader$at(places$rank + (weight == 1)) * 1
    high <- reader$at(places$rank + (weight > 0))
    values <- choose_by(low == high, low, (1 - weight) * low + weight * high, NULL)
    real_summary(in_memory(values), x)
  })
  joined <- do.call(batch_join, unname(quantiles))
  new_batch(joined$values, joined$layout, labels)
}
