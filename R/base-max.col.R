# max.col().

device_max_col <- function(m, ties.method = c("random", "first", "last"), .ctx) {
  ties <- as_if_called(.ctx, match.arg(ties.method, c("random", "first", "last")))
  m <- matrix_operand(m, .ctx, is_real)
  if (ties == "random" && draws_of(.ctx) == "R") {
    return(decline(.ctx, "only R's own code breaks ties by R's own random numbers"))
  }
  if (is.null(m)) {
    return(NULL)
  }
  layout <- even_layout(nrow(m), ncol(m), across = TRUE)
  values <- flatten(m, .ctx)
  highest <- slice_totals(values, layout, "max")
  if (ties == "random") values <- with_ties_drawn(values, highest, layout, .ctx)
  if (ties == "last") values <- m[, rev(seq_len(ncol(m))), drop = FALSE]
  found <- slice_which_extreme(values, layout, FALSE)
  choose_by(is.na(highest), NA, if (ties == "last") ncol(m) + 1L - found else found, .ctx)
}

# R counts as tied what is within 1e-5 of the row's largest finite magnitude, and draws only then.
with_ties_drawn <- function(values, highest, layout, .ctx) {
  magnitudes <- choose_by(is.finite(values), abs(values), 0L, .ctx)
  is_tied <- values >= spread(highest - 1e-5 * slice_totals(magnitudes, layout, "max"), layout)
  if (sum(is_tied, na.rm = TRUE) <= sum(!is.na(highest))) {
    return(values)
  }
  choose_by(is_tied, gpu_runif(length(values)), -1, .ctx)
}

declare(
  "max.col",
  topic = "Rows and columns", version = device_max_col, draws = TRUE, needs = "a real matrix"
)
