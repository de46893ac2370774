# Element-wise functions of several arguments, which R does not dispatch.

# The longest length, or none if an operand has none.
recycled_length <- function(operands) {
  sizes <- lengths(operands, FALSE)
  if (any(sizes == 0)) 0 else as.double(max(sizes))
}

compute <- function(name, ..., call) {
  operands <- list(...)
  cpp_compute(name, operands, recycled_length(operands), call)
}

# Like ifelse(), with no attributes.
choose_by <- function(test, yes, no, call) {
  # Whole numbers take the type of the last operand.
  if (is.logical(no) && is.integer(yes)) no <- no + 0L
  cpp_compute("ifelse", list(test, yes, no), length(test), call)
}

replace_missing <- function(x, value, call) {
  choose_by(is.na(x), value, x, call)
}

# R's C functions give the result the attributes of the first operand that is as long.
like_longest <- function(result, operands, call) {
  size <- length(result)
  for (model in operands) if (length(model) == size || size == 0) break
  if (length(model) == size) shaped_like(result, model, call) else result
}

are_real <- function(operands) {
  all(vapply(operands, is_real, NA))
}

choose_by_test <- function(test, yes, no, call) {
  if (!is_numbers(test) || !can_join(list(yes, no)) || recycled_length(list(yes, no)) == 0) {
    return(NULL)
  }
  truth <- as_operand(test, call)
  if (!is.logical(truth)) truth <- as_type(truth, "logical", call)
  # A branch that is never taken has no say in the type.
  if (length(truth) == 0 || differ_in_type(yes, no)) {
    taken <- cpp_truth_values(truth, call)
    if (!TRUE %in% taken) yes <- NA
    if (!FALSE %in% taken) no <- NA
  }
  shaped_like(choose_by(truth, yes, no, call), test, call)
}

differ_in_type <- function(a, b) {
  typeof(a) != typeof(b) && !identical(a, NA) && !identical(b, NA)
}

parallel_extreme <- function(name) {
  force(name)
  function(..., na.rm = FALSE, call) {
    operands <- list(...)
    if (!is_flag(na.rm) || !are_real(operands) || recycled_length(operands) == 0) {
      return(NULL)
    }
    length <- recycled_length(operands)
    if (any(length %% vapply(operands, length, 0) != 0)) {
      warn("an argument will be fractionally recycled", call)
    }
    result <- Reduce(function(a, b) {
      cpp_compute(name, list(na.rm, a, if (is.logical(b)) b + 0L else b), length, call)
    }, operands)
    if (length(operands) == 1) result <- flatten(result, call)
    if (length(..1) == length) shaped_like(result, ..1, call) else result
  }
}

find_angles <- function(y, x, call) {
  if (is_real(y) && is_real(x)) like_longest(compute("atan2", y, x, call = call), list(y, x), call)
}

# beta() and choose(), or their logarithms.
special_function <- function(name, as_log) {
  force(name)
  force(as_log)
  of <- function(a, b, call) {
    if (is_real(a) && is_real(b)) {
      second <- if (name == "choose") checked_whole(b, "choice", call) else b
      like_longest(compute(name, as.integer(as_log), a, second, 0L, call = call), list(a, b), call)
    }
  }
  if (name == "choose") function(n, k, call) of(n, k, call) else of
}

# `x`, with a warning when it is computed if it is not whole.
checked_whole <- function(x, role, call) {
  is_whole <- !is.double(x) || (is_plain_scalar(x) && isTRUE(x == trunc(x)))
  if (is_whole) x else compute(role, x, call = call)
}
