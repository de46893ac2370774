# density(), hist() and ecdf(), which count values into bins.

# Each weight is shared between the two points of the grid around its value. R pads with zeros.
device_bin_weights <- function(x, weights, lowest, highest, count, .ctx) {
  if (!has_real_storage(x) || length(weights) != length(x) || !isTRUE(count > 1)) {
    return(NULL)
  }
  place <- (doubles_in(x) - lowest) / ((highest - lowest) / (count - 1))
  below <- floor(place)
  # Bin 1 lies just below the grid.
  bins <- choose_by(is.finite(place) & below >= -1 & below < count, below + 2, NA, .ctx)
  groups <- grouped(list(codes = bins, cells = count + 1), .ctx)
  if (is.null(groups)) {
    return(numeric(2 * count))
  }
  totals <- function(shares) {
    values <- cpp_take(doubles_in(weights) * shares, groups$order, .ctx)
    replace(numeric(count + 1), as_host(groups$codes), as_host(slice_totals(values, groups$layout)))
  }
  c(totals(1 - (place - below))[-1] + totals(place - below)[-(count + 1)], numeric(count))
}

device_bin_counts <- function(x, breaks, left_open, closes_end, .ctx) {
  breaks <- as.double(as_host(breaks))
  if (has_real_storage(x) && are_flags(left_open, closes_end) && isTRUE(all(diff(breaks) > 0))) {
    x <- doubles_in(x)
    codes <- interval_codes(
      choose_by(is.finite(x), x, NA, .ctx), breaks, closes_end, left_open, .ctx
    )
    as.integer(as_host(cpp_tally(codes, length(breaks) - 1, .ctx)))
  }
}

declare_routine("C_BinDist", "density", device_bin_weights)
declare_routine("C_BinCount", "hist", device_bin_counts)

declare("density", "stats", topic = "Statistics")
declare("hist", "graphics", topic = "Statistics")
declare(
  "density.default", "stats",
  placed_code = code_rule(cost = 60, uploads = TRUE), data = "x", generic = "density"
)
declare(
  "hist.default", "graphics",
  placed_code = code_rule(cost = 40, uploads = TRUE), data = "x", generic = "hist"
)
declare(c("bw.nrd", "bw.nrd0"), "stats", placed_code = code_rule("handles"), data = "x")
declare(c("nclass.FD", "nclass.scott"), "grDevices", placed_code = code_rule("handles"), data = "x")
declare(
  c("ecdf", "p.adjust"), "stats",
  topic = "Statistics", placed_code = code_rule(cost = 200, uploads = TRUE, class = "restored"),
  data = if (name == "ecdf") "x" else "p"
)
