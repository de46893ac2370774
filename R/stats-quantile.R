# median() and quantile(), from the few order statistics that they need.

# The count of the values that are not missing, and a function that gives those of any ranks.
rank_reader <- function(x, .ctx) {
  if (is.complex(x)) {
    sorted <- sort_values(flatten(x, .ctx), FALSE, NA, .ctx)
    return(list(count = length(sorted), at = function(ranks) fetch(sorted, ranks, .ctx)))
  }
  if (!has_node(x)) x <- flatten(x, .ctx) # One upload, not one for each pass.
  found <- cpp_describe(x, .ctx)
  count <- length(x) - found[1]
  at <- function(ranks) {
    values <- found[2 + (ranks > 1)]
    inner <- which(ranks > 1 & ranks < count)
    values[inner] <- cpp_order_statistics(x, ranks[inner], .ctx)
    as.vector(values, typeof(x))
  }
  list(count = count, at = at)
}

device_median <- function(x, na.rm = FALSE, ..., .ctx) {
  reader <- rank_reader(x, .ctx)
  count <- reader$count
  if (!check_flag(na.rm, "na.rm", .ctx) && count < length(x) || count == 0) {
    vector(typeof(x))[1]
  } else if (count %% 2 == 1) {
    reader$at((count + 1) / 2)
  } else {
    mean(reader$at(count / 2 + 0:1))
  }
}

# Hyndman and Fan (1996). A quantile lies at the place a + p * (n + 1 - a - b) among the sorted
# values; the first three types then round it.
plotting_constants <- list(
  a = c(0, 0, -0.5, 0, 0.5, 0, 1, 1 / 3, 3 / 8),
  b = c(1, 1, 1.5, 1, 0.5, 0, 1, 1 / 3, 3 / 8)
)

# The rank at or below each place, and the weight of the next. A place that rounding has left just
# short of a whole number counts as that number, by the rule of this version of R.
quantile_places <- function(probs, count, type, fuzz) {
  a <- plotting_constants$a[type]
  place <- a + probs * (count + 1 - a - plotting_constants$b[type])
  is_relative <- "fuzz" %in% names(formals(asNamespace("stats")$quantile.default))
  is_smooth <- type > 3 && type != 7
  if (!is_relative || is.null(fuzz)) fuzz <- if (type == 7) 0 else 4 * .Machine$double.eps
  rank <- floor(if (is_relative) place * (1 + fuzz) else place + is_smooth * fuzz)
  weight <- place - rank
  if (is_smooth) weight[abs(weight) < fuzz] <- 0
  if (type <= 3) weight <- step_weights(type, weight, rank)
  list(rank = rank, weight = weight)
}

step_weights <- function(type, excess, rank) {
  switch(type,
    as.double(excess > 0),
    ifelse(excess > 0, 1, 0.5),
    as.double(excess != 0 | rank %% 2 == 1)
  )
}

quantiles_of <- function(reader, probs, type, fuzz = NULL) {
  places <- quantile_places(pmin(pmax(probs, 0), 1), reader$count, type, fuzz)
  weight <- places$weight
  ranks <- c(places$rank + (weight == 1), places$rank + (weight > 0))
  ends <- matrix(reader$at(pmin(pmax(ranks, 1), reader$count)), ncol = 2)
  result <- ends[, 1]
  # Between equal values, weighting could round, or make NaN of infinities.
  mixed <- which((is.na(probs) & !type %in% c(1, 3)) | ends[, 1] != ends[, 2])
  if (type == 7 || length(mixed) > 0) {
    result[mixed] <- ((1 - weight) * ends[, 1] + weight * ends[, 2])[mixed]
  }
  result
}

check_quantile_type <- function(type, argument, .ctx) {
  if (!is.numeric(type) || !isTRUE(type %in% 1:9)) {
    abort_argument(argument, type, "one of 1 to 9", .ctx)
  }
}

device_quantile <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                           digits = 7, fuzz = NULL, ..., .ctx) {
  probs <- as_host(probs)
  check_quantile_type(type, "type", .ctx)
  if (!is.null(fuzz)) fuzz <- check_number(fuzz, "fuzz", .ctx, "a number from 0", lowest = 0)
  na.rm <- check_flag(na.rm, "na.rm", .ctx)
  reader <- rank_reader(x, .ctx)
  # On a stand-in, R checks the other arguments, names the result and settles the empty case.
  stand_in <- vector(typeof(x))[seq_len(reader$count < length(x))]
  empty <- as_if_called(.ctx, stats::quantile(stand_in, probs, na.rm, names, type, digits))
  if (reader$count == 0 || length(probs) == 0) {
    return(empty)
  }
  result <- quantiles_of(reader, as.double(probs), type, fuzz)
  # Older versions of R keep whole numbers where they did not have to interpolate.
  if (is.double(stats::quantile(1L, 1, names = FALSE, type = 1)) && !is.complex(result)) {
    result <- as.double(result)
  }
  stats::setNames(result, names(empty))
}

declare("median", "stats", topic = "Statistics", method = device_median, batch = batch_median)
declare(
  "quantile", "stats",
  topic = "Statistics", method = device_quantile, batch = batch_quantiles
)
declare(c("IQR", "mad"), "stats", topic = "Statistics", version = r_code_version(name, "stats"))
