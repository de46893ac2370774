# diff().

device_diff <- function(x, lag = 1, differences = 1, ..., .ctx) {
  lag <- check_number(lag, "lag", .ctx, "a whole number from 1", lowest = 1)
  differences <- check_number(differences, "differences", .ctx, "a whole number from 1", lowest = 1)
  if (as.double(lag) * differences >= if (is.matrix(x)) nrow(x) else length(x)) {
    return(no_differences(x))
  }
  for (step in seq_len(differences)) x <- difference_once(x, trunc(lag))
  x
}

# From version 4.6, R subtracts here too, which keeps a matrix's columns.
no_differences <- function(x) {
  if (getRversion() < "4.6.0") {
    return(x[0])
  }
  none <- if (is.matrix(x)) x[0, , drop = FALSE] else `length<-`(x, 0)
  none - none
}

difference_once <- function(x, lag) {
  count <- if (is.matrix(x)) nrow(x) else length(x)
  rows <- function(range) if (is.matrix(x)) x[range, , drop = FALSE] else x[range]
  rows((lag + 1):count) - rows(seq_len(count - lag))
}

declare("diff", topic = "Statistics", method = device_diff, batch = batch_differences)
