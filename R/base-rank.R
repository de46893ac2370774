# rank().

ties_methods <- c("average", "first", "last", "random", "max", "min")

device_rank <- function(x, na.last = TRUE, ties.method = ties_methods, .ctx) {
  ties <- as_if_called(.ctx, match.arg(ties.method, ties_methods))
  is_known <- is_flag(na.last) || identical(na.last, NA) || identical(na.last, "keep")
  if (!is_real(x) || !is_known || length(x) == 0) {
    return(NULL)
  }
  values <- flatten(x, .ctx)
  noise <- if (ties == "random") tie_noise(values, .ctx)
  ranks <- slice_ranks(values, even_layout(1, length(x)), ties, !isFALSE(na.last), noise)
  ranks <- finished_ranks(ranks, values, ties, na.last, .ctx)
  ranks <- reshape_to(ranks, new_shape(names = names(x)), .ctx)
  if (identical(na.last, NA)) ranks[!is.na(values)] else ranks
}

finished_ranks <- function(ranks, values, ties, na.last, .ctx) {
  if (identical(na.last, "keep")) ranks <- choose_by(is.na(values), NA, ranks, .ctx)
  if (ties == "average") ranks else as_subscripts(ranks, length(values), .ctx)
}

# A draw for each value that is not missing. Few are R's own, as for the creators.
tie_noise <- function(values, .ctx) {
  is_present <- !is.na(values)
  count <- sum(is_present)
  draws <- if (is_long(count) && draws_of(.ctx) != "R") gpu_runif(count) else stats::runif(count)
  choose_by(is_present, cpp_take(draws, cumsum(is_present + 0), .ctx), 0, .ctx)
}

declare(
  "rank",
  topic = "Order and search", version = device_rank, draws = TRUE, batch = batch_ranks,
  needs = "real numbers, and at least one"
)
