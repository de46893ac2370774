# poly(), bs() and ns(), which make a model's columns from one variable.

# The B-splines of this `order` on the rising `knots`, by the recursion of Cox and de Boor (1972).
# Only `order` of them are not zero at any point.
spline_columns <- function(knots, x, order, .ctx) {
  count <- length(knots) - order
  # The last interval includes its right end.
  last <- max(which(knots < knots[count + 1]))
  interval <- in_memory(
    compute("pmin", FALSE, cpp_count_reached(x, knots, .ctx), last, .ctx = .ctx)
  )
  knots <- as_gpu(knots)
  heights <- list(gpu_fill(1, length(x)))
  for (degree in seq_len(order - 1)) {
    carried <- 0
    for (k in seq_len(degree)) {
      right <- cpp_take(knots, interval + k, .ctx) - x
      left <- x - cpp_take(knots, interval + k - degree, .ctx)
      share <- in_memory(heights[[k]] / (right + left))
      heights[[k]] <- carried + right * share
      carried <- left * share
    }
    heights[[degree + 1]] <- carried
  }
  layout <- even_layout(count, length(x))
  place <- slice_owners(layout) - tile(interval, layout) + order - 1
  values <- cpp_take(
    in_memory(concatenate(heights, FALSE, .ctx)), place * length(x) + slice_places(layout), .ctx
  )
  values <- choose_by(place >= 0 & place < order, values, 0, .ctx)
  in_memory(reshape_to(values, new_shape(c(length(x), count)), .ctx))
}

# nolint start: object_name_linter. The argument's name is R's.
device_spline_design <- function(knots, x, ord = 4L, derivs = 0L, outer.ok = FALSE, .ctx) {
  # nolint end
  knots <- sort(as.double(as_host(knots)))
  order <- count_within(ord, 1, length(knots) / 2)
  if (!all(is_numeric_array(x), !is.null(order), as_host(derivs) == 0, is.finite(knots))) {
    return(NULL)
  }
  x <- doubles_in(x)
  ends <- knots[c(order, length(knots) - order + 1)]
  is_inside <- ends[1] < ends[2] && isTRUE(all(x >= ends[1] & x <= ends[2]))
  if (is_inside && ends[2] == knots[length(knots)]) spline_columns(knots, x, order, .ctx)
}

declare(
  "splineDesign", "splines",
  topic = "Models", version = device_spline_design, data = c("knots", "x"),
  needs = "points within knots that repeat at the right end, and no derivatives"
)
declare(
  c("bs", "ns"), "splines", topic = "Models", placed_code = code_rule(cost = 200, uploads = TRUE),
  data = "x"
)
declare(
  "poly", "stats", topic = "Models", placed_code = code_rule(cost = 300, uploads = TRUE), data = "x"
)
