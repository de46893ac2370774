# What the element-wise functions of several arguments share: recycling, choice and attributes.

compute <- function(name, ..., .ctx) {
  operands <- list(...)
  cpp_compute(name, operands, cpp_recycled_length(operands), .ctx)
}

# Like ifelse(), with no attributes.
choose_by <- function(test, yes, no, .ctx) {
  # Whole numbers take the type of the last operand.
  if (is.logical(no) && is.integer(yes)) no <- no + 0L
  cpp_compute("ifelse", list(test, yes, no), length(test), .ctx)
}

replace_missing <- function(x, value, .ctx) {
  choose_by(is.na(x), value, x, .ctx)
}

# R's C functions give the result the attributes of the first operand that is as long.
like_longest <- function(result, operands, .ctx) {
  size <- length(result)
  for (model in operands) if (length(model) == size || size == 0) break
  if (length(model) == size) shaped_like(result, model, .ctx) else result
}

are_real <- function(operands) {
  all(vapply(operands, is_real, NA))
}

# `x`, with a warning when it is computed if it is not whole.
checked_whole <- function(x, role, .ctx) {
  is_whole <- !is.double(x) || (is_plain_scalar(x) && isTRUE(x == trunc(x)))
  # R's warning names the number.
  if (!is_whole && is_attempt() && any(x != trunc(x), na.rm = TRUE)) {
    leave_to_r("A count is not a whole number.")
  }
  if (is_whole) x else compute(role, x, .ctx = .ctx)
}
