# diff().

device_diff <- function(x, lag = 1, differences = 1, ..., .ctx) {
  lag <- check_number(lag, "lag", .ctx, "a whole number from 1", lowest = 1)
  differences <- check_number(differences, "differences", .ctx, "a whole number from 1", lowest = 1)
  if (as.double(lag) * differences >= if (is.matrix(x)) nrow(x) else length(x)) {
    none <- if (is.matrix(x) && getRversion() >= "4.6.0") x[0, , drop = FALSE] else x[0]
    return(if (getRversion() >= "4.6.0") none - none else none)
  }
  for (step in seq_len(differences)) x <- difference_once(x, trunc(lag))
  x
}

difference_once <- function(x, lag) {
  count <- if (is.matrix(x)) nrow(x) else length(x)
  rows <- function(range) if (is.matrix(x)) x[range, , drop = FALSE] else x[range]
  rows((lag + 1):count) - rows(seq_len(count - lag))
}

declare("diff", topic = "Statistics", method = device_diff, batch = batch_differences)
