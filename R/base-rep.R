# rep(), rep.int() and rep_len().

# The first element as a whole number, as R reads a count; NA if it is not a finite number.
count_in <- function(value, .ctx) {
  number <- as_if_called(.ctx, as.double(as_host(value[1])))[1]
  if (is.finite(number)) trunc(number) else NA
}

optional_count <- function(value, argument, default, .ctx) {
  if (length(value) != 1) warn(sprintf("first element used of '%s' argument", argument), .ctx)
  count <- count_in(value, .ctx)
  if (is.na(count)) default else checked_count(count, argument, .ctx)
}

checked_count <- function(count, argument, .ctx) {
  if (!isTRUE(count >= 0 && count <= max_length)) {
    message <- sprintf("invalid '%s' argument", argument)
    abort("bad_argument", message, .ctx, list(argument = argument))
  }
  count
}

repeat_evenly <- function(x, each, length, .ctx) {
  labels <- names(x)
  if (!is.null(labels)) {
    labels <- rep(if (length(x) == 0) "" else labels, each = each, length.out = length)
  }
  cpp_repeat(x, each, length, new_shape(names = labels), .ctx)
}

# Each element marks where its copies start, and a running maximum carries the mark on.
repeat_unevenly <- function(x, times, .ctx) {
  times <- trunc(as_gpu(as_if_called(.ctx, as.double(times))))
  found <- cpp_describe(times, .ctx)
  checked_count(if (found[1] == 0) found[2], "times", .ctx)
  ends <- cumsum(times)
  marks <- gpu_fill(0, checked_count(ends[[length(ends)]], "times", .ctx))
  used <- times > 0
  marks[(ends - times + 1)[used]] <- gpu_seq(length(x))[used]
  pick(x, list(cummax(marks)), TRUE, .ctx)
}

device_rep <- function(x, times = 1, length.out = NA, each = 1, ..., .ctx) {
  length.out <- optional_count(length.out, "length.out", NA, .ctx)
  each <- optional_count(each, "each", 1, .ctx)
  if (length(x) == 0) {
    return(if (isTRUE(length.out > 0)) repeat_evenly(x, 1, length.out, .ctx) else x)
  }
  if (!is.na(length.out)) {
    if (each == 0 && length.out > 0) checked_count(NA, "each", .ctx)
    return(repeat_evenly(x, each, length.out, .ctx))
  }
  once <- checked_count(length(x) * each, "each", .ctx)
  if (length(times) == 1) {
    times <- checked_count(count_in(times, .ctx), "times", .ctx)
    return(repeat_evenly(x, each, checked_count(once * times, "times", .ctx), .ctx))
  }
  if (length(times) != once) checked_count(NA, "times", .ctx)
  x <- repeat_evenly(x, each, once, .ctx)
  if (once == 0) x else repeat_unevenly(x, times, .ctx)
}

device_rep_int <- function(x, times, .ctx) {
  if (!length(times) %in% c(1, length(x))) checked_count(NA, "times", .ctx)
  if (length(times) == 1) checked_count(count_in(times, .ctx), "times", .ctx)
  device_rep(flatten(x, .ctx), times, .ctx = .ctx)
}

device_rep_len <- function(x, length.out, .ctx) {
  count <- if (length(length.out) == 1) count_in(length.out, .ctx)
  checked_count(count, "length.out", .ctx)
  # R drops the names unless there is nothing to repeat.
  repeat_evenly(if (length(x) == 0) x else flatten(x, .ctx), 1, count, .ctx)
}

placing_rep <- function(x = NULL, times = 1, length.out = NA, each = 1, ..., .ctx) {
  if (!is_numbers(x) || !is_real(times)) {
    return(NULL)
  }
  length <- length_in(length.out)
  if (is.na(length)) {
    length <- if (length(times) == 1) length(x) * length_in(each) * length_in(times) else sum(times)
  }
  if (is_resident(x) || is_long(length)) {
    device_rep(as_operand(x, .ctx), times, length.out, each, .ctx = .ctx)
  }
}

placing_rep_int <- function(x, times, .ctx) {
  if (!missing(x) && !missing(times) && is_numbers(x) && is_real(times)) {
    length <- sum(times) * if (length(times) == 1) as.double(length(x)) else 1
    if (is_worth_making(x, length)) device_rep_int(x, times, .ctx)
  }
}

placing_rep_len <- function(x, length.out, .ctx) {
  if (!missing(x) && !missing(length.out) && is_worth_making(x, length_in(length.out))) {
    device_rep_len(x, length.out, .ctx)
  }
}

declare(
  "rep",
  topic = "Making arrays", method = device_rep, version = placing_rep, when = "always",
  otherwise = "placing", batch = plain_only
)
declare(
  "rep.int",
  topic = "Making arrays", method = device_rep_int, version = placing_rep_int, when = "always",
  otherwise = "placing"
)
declare(
  "rep_len",
  topic = "Making arrays", method = device_rep_len, version = placing_rep_len, when = "always",
  otherwise = "placing"
)
