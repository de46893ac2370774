# filter() and acf() of time series.

# A window's terms are added in R's order.
device_moving_filter <- function(x, weights, sides, is_circular, .ctx) {
  size <- length(x)
  layout <- even_layout(size, length(weights), across = TRUE)
  places <- slice_owners(layout) + (if (sides == 2) length(weights) %/% 2 else 0) -
    slice_places(layout) + 1
  if (is_circular) places <- places + size * ((places < 1) - (places > size))
  window <- function(values, kind) cpp_reduce_axis(values, c(size, length(weights), 1), kind, .ctx)
  x <- in_memory(cpp_codes(x))
  terms <- cpp_take(x, choose_by(places < 1, 0, places, .ctx), .ctx)
  sums <- window(terms * tile(as_gpu(as_host(weights)), layout), "rounded sum")
  # A window that has a missing value, or overhangs an end, gives NA.
  is_missing <- if (is_all_finite(x) && all(is.finite(as_host(weights)))) {
    is.na(sums)
  } else {
    window(is.na(terms), "sum") > 0
  }
  in_memory(choose_by(is_missing, NA_real_, sums, .ctx))
}

# Each pass doubles the span of the past that a value holds (Kogge and Stone 1973). `start` has the
# initial values and then room for the result.
device_recursive_filter <- function(x, weights, start, .ctx) {
  weight <- as_host(weights)
  if (length(weight) != 1 || abs(weight) > 1) {
    return(decline(.ctx, "a recursion runs there only if it has one coefficient, from -1 to 1"))
  }
  values <- c(as_gpu(start[[1]]), cpp_codes(x))
  if (!isTRUE(all(abs(values) < 1e290))) {
    return(decline(.ctx, "its series is not all finite"))
  }
  places <- counting(length(values))
  span <- 1
  while (span < length(values) && weight^span != 0) {
    earlier <- choose_by(places > span, cpp_take(values, abs(places - span), .ctx), 0, .ctx)
    values <- in_memory(values + weight^span * earlier)
    span <- 2 * span
  }
  values
}

device_acf <- function(x, most_lag, is_scaled, .ctx) {
  size <- nrow(x)
  if (!has_real_storage(x) || size < 2) {
    return(NULL)
  }
  values <- in_memory(doubles_in(x))
  has_gaps <- anyNA(values)
  layout <- even_layout(most_lag + 1, size)
  later <- slice_places(layout) + slice_owners(layout) - 1
  lags <- 0:most_lag
  covariances <- function(u, v) {
    first <- cpp_take(values, choose_by(later > size, 0, later + (u - 1) * size, .ctx), .ctx)
    second <- cpp_take(values, slice_places(layout) + (v - 1) * size, .ctx)
    is_there <- !is.na(first) & !is.na(second)
    counts <- if (has_gaps) as_host(slice_totals(is_there, layout)) else size - lags
    sums <- as_host(slice_totals(choose_by(is_there, first * second, 0, .ctx), layout))
    ifelse(counts > 0, sums / (counts + lags), NA_real_)
  }
  series <- seq_len(ncol(x))
  result <- array(
    unlist(Map(covariances, series, rep(series, each = ncol(x)))), c(most_lag + 1, ncol(x), ncol(x))
  )
  if (!is_scaled) {
    return(result)
  }
  spreads <- sqrt(result[cbind(1, series, series)])
  pmin(pmax(result / rep(outer(spreads, spreads), each = most_lag + 1), -1), 1)
}

declare_routine("C_cfilter", "filter", device_moving_filter)
declare_routine("C_rfilter", "filter", device_recursive_filter)
declare_routine("C_acf", "acf", device_acf)
declare(
  c("acf", "filter"), "stats",
  topic = "Statistics",
  placed_code = code_rule(cost = if (name == "acf") 100 else 30, uploads = TRUE),
  data = "x"
)
