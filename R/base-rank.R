# rank().

ties_methods <- c("average", "first", "last", "random", "max", "min")

device_rank <- function(x, na.last = TRUE, ties.method = ties_methods, call) {
  ties <- as_if_called(call, match.arg(ties.method, ties_methods))
  is_known <- is_flag(na.last) || identical(na.last, NA) || identical(na.last, "keep")
  if (!is_real(x) || !is_known || length(x) == 0) {
    return(NULL)
  }
  values <- flatten(x, call)
  noise <- if (ties == "random") tie_noise(values, call)
  ranks <- slice_ranks(values, even_layout(1, length(x)), ties, !isFALSE(na.last), noise)
  ranks <- finished_ranks(ranks, values, ties, na.last, call)
  ranks <- reshape_to(ranks, new_shape(names = names(x)), call)
  if (identical(na.last, NA)) ranks[!is.na(values)] else ranks
}

finished_ranks <- function(ranks, values, ties, na.last, call) {
  if (identical(na.last, "keep")) ranks <- choose_by(is.na(values), NA, ranks, call)
  if (ties == "average") ranks else as_subscripts(ranks, length(values), call)
}

# A draw for each value that is not missing. Few are R's own, as for the creators.
tie_noise <- function(values, call) {
  is_present <- !is.na(values)
  count <- sum(is_present)
  draws <- if (is_long(count)) gpu_runif(count) else stats::runif(count)
  choose_by(is_present, cpp_take(draws, cumsum(is_present + 0), call), 0, call)
}
