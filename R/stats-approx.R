# approx(), and the checks that approxfun() shares with it.

# `method` is 1 for straight lines, and 2 for steps that take the share `f` of the right end.
device_approx <- function(x, y, points, method, left, right, f, na.rm, .ctx) {
  if (!all(has_real_storage(points), !is.object(points), is.double(x), is.double(y))) {
    return(NULL)
  }
  x <- cpp_codes(x)
  y <- cpp_codes(y)
  if (!is_rising(x)) {
    return(decline(.ctx, "`x` is not in order"))
  }
  at <- doubles_in(points)
  below <- in_memory(cpp_count_reached(at, x, .ctx))
  # At the last point, R takes the interval that ends there.
  below <- compute("pmin", FALSE, below, max(length(x) - 1, 1), .ctx = .ctx)
  above <- compute("pmin", FALSE, below + 1, length(x), .ctx = .ctx)
  xs <- lapply(list(below, above), function(place) cpp_take(x, place, .ctx))
  ys <- lapply(list(below, above), function(place) cpp_take(y, place, .ctx))
  values <- if (method == 1) {
    ys[[1]] + (ys[[2]] - ys[[1]]) * ((at - xs[[1]]) / (xs[[2]] - xs[[1]]))
  } else {
    (if (f != 1) ys[[1]] * (1 - f) else 0) + (if (f != 0) ys[[2]] * f else 0)
  }
  values <- choose_by(at == xs[[2]], ys[[2]], choose_by(at == xs[[1]], ys[[1]], values, .ctx), .ctx)
  values <- choose_by(
    at < x[[1]], as.double(left), choose_by(at > x[[length(x)]], as.double(right), values, .ctx),
    .ctx
  )
  in_memory(choose_by(is.na(at), at, values, .ctx))
}

device_approx_test <- function(x, y, method, f, na.rm, .ctx) {
  is_valid <- (method == 1 || isTRUE(f >= 0 && f <= 1)) && !anyNA(cpp_codes(x)) &&
    !(na.rm && anyNA(cpp_codes(y)))
  if (is_valid) TRUE
}

declare_routine("C_Approx", "approx", device_approx)
declare_routine("C_ApproxTest", "approx", device_approx_test)
declare(
  c("approx", "approxfun"), "stats",
  topic = "Statistics", placed_code = code_rule(cost = 100, uploads = TRUE, class = "restored"),
  data = c("x", "y", if (name == "approx") "xout")
)
declare("regularize.values", "stats", placed_code = code_rule("handles"), data = c("x", "y"))
declare("xy.coords", "grDevices", placed_code = code_rule("handles"), data = c("x", "y"))
