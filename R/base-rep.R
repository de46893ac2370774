# rep(), rep.int() and rep_len().

# The first element as a whole number, as R reads a count; NA if it is not a finite number.
count_in <- function(value, call) {
  number <- as_if_called(call, as.double(as_host(value[1])))[1]
  if (is.finite(number)) trunc(number) else NA
}

optional_count <- function(value, argument, default, call) {
  if (length(value) != 1) warn(sprintf("first element used of '%s' argument", argument), call)
  count <- count_in(value, call)
  if (is.na(count)) default else checked_count(count, argument, call)
}

checked_count <- function(count, argument, call) {
  if (!isTRUE(count >= 0 && count <= max_length)) {
    message <- sprintf("invalid '%s' argument", argument)
    abort("bad_argument", message, call, list(argument = argument))
  }
  count
}

repeat_evenly <- function(x, each, length, call) {
  labels <- names(x)
  if (!is.null(labels)) {
    labels <- rep(if (length(x) == 0) "" else labels, each = each, length.out = length)
  }
  cpp_repeat(x, each, length, new_shape(names = labels), call)
}

# Each element marks where its copies start, and a running maximum carries the mark on.
repeat_unevenly <- function(x, times, call) {
  times <- trunc(as_gpu(as_if_called(call, as.double(times))))
  found <- cpp_describe(times, call)
  checked_count(if (found[1] == 0) found[2], "times", call)
  ends <- cumsum(times)
  marks <- gpu_fill(0, checked_count(ends[[length(ends)]], "times", call))
  used <- times > 0
  marks[(ends - times + 1)[used]] <- gpu_seq(length(x))[used]
  pick(x, list(cummax(marks)), TRUE, call)
}

device_rep <- function(x, times = 1, length.out = NA, each = 1, ..., call) {
  length.out <- optional_count(length.out, "length.out", NA, call)
  each <- optional_count(each, "each", 1, call)
  if (length(x) == 0) {
    return(if (isTRUE(length.out > 0)) repeat_evenly(x, 1, length.out, call) else x)
  }
  if (!is.na(length.out)) {
    if (each == 0 && length.out > 0) checked_count(NA, "each", call)
    return(repeat_evenly(x, each, length.out, call))
  }
  once <- checked_count(length(x) * each, "each", call)
  if (length(times) == 1) {
    times <- checked_count(count_in(times, call), "times", call)
    return(repeat_evenly(x, each, checked_count(once * times, "times", call), call))
  }
  if (length(times) != once) checked_count(NA, "times", call)
  x <- repeat_evenly(x, each, once, call)
  if (once == 0) x else repeat_unevenly(x, times, call)
}

device_rep_int <- function(x, times, call) {
  if (!length(times) %in% c(1, length(x))) checked_count(NA, "times", call)
  if (length(times) == 1) checked_count(count_in(times, call), "times", call)
  device_rep(flatten(x, call), times, call = call)
}

device_rep_len <- function(x, length.out, call) {
  count <- if (length(length.out) == 1) count_in(length.out, call)
  checked_count(count, "length.out", call)
  # R drops the names unless there is nothing to repeat.
  repeat_evenly(if (length(x) == 0) x else flatten(x, call), 1, count, call)
}

placing_rep <- function(x = NULL, times = 1, length.out = NA, each = 1, ..., call) {
  if (!is_numbers(x) || !is_real(times)) {
    return(NULL)
  }
  length <- length_in(length.out)
  if (is.na(length)) {
    length <- if (length(times) == 1) length(x) * length_in(each) * length_in(times) else sum(times)
  }
  if (is_gpu_value(x) || is_long(length)) {
    device_rep(as_operand(x, call), times, length.out, each, call = call)
  }
}

placing_rep_int <- function(x, times, call) {
  if (!missing(x) && !missing(times) && is_numbers(x) && is_real(times)) {
    length <- sum(times) * if (length(times) == 1) as.double(length(x)) else 1
    if (is_worth_making(x, length)) device_rep_int(x, times, call)
  }
}

placing_rep_len <- function(x, length.out, call) {
  if (!missing(x) && !missing(length.out) && is_worth_making(x, length_in(length.out))) {
    device_rep_len(x, length.out, call)
  }
}
