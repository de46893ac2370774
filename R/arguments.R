# Checks of arguments. Each returns the value as a plain R one.

check_flag <- function(value, argument, .ctx) {
  flag <- if (is.atomic(value) && length(value) == 1 && !is.character(value)) {
    as.logical(as_host(value))
  }
  if (!isTRUE(flag) && !isFALSE(flag)) abort_argument(argument, value, "TRUE or FALSE", .ctx)
  flag
}

is_flag <- function(value) {
  is.logical(value) && is_plain_scalar(value) && !is.na(value)
}

are_flags <- function(...) {
  all(vapply(list(...), is_flag, NA))
}

# Those of a running function's arguments `names` that were not left out.
given_arguments <- function(names, frame) {
  .Call(`_gpuvec_cpp_given_arguments`, names, frame)
}

# For the flags of R's primitives, which take anything else as TRUE.
is_false <- function(value) {
  isFALSE(as.logical(as_host(value))[1])
}

# What a gpu_array can hold. Text can carry the class too, as formatC() copies attributes.
is_numbers <- function(x) {
  .Call(`_gpuvec_cpp_is_operand`, x)
}

is_real <- function(x) {
  is_numbers(x) && !is.complex(x)
}

is_numeric_array <- function(x) {
  is_real(x) && !is.logical(x)
}

# Keeps integers as integers.
check_number <- function(value, argument, .ctx, requirement = "a finite number",
                         lowest = -Inf, highest = Inf) {
  number <- if (is_real(value) && length(value) == 1) as.vector(as_host(value)) else NA
  if (!is.finite(number) || number < lowest || number > highest) {
    abort_argument(argument, value, requirement, .ctx)
  }
  if (is.logical(number)) as.integer(number) else number
}

# R's limit on the length of a vector.
max_length <- 2^52

check_length <- function(value, argument, .ctx) {
  check_number(value, argument, .ctx, "a number from 0 to 2^52", 0, max_length)
}

check_whole <- function(value, argument, .ctx, range, lowest, highest) {
  requirement <- paste("a whole number", range)
  number <- check_number(value, argument, .ctx, requirement, lowest, highest)
  if (number != trunc(number)) abort_argument(argument, value, requirement, .ctx)
  number
}

# It takes the frame, because a name among the dots could match an argument of its own.
check_dots_empty <- function(frame, .ctx) {
  dots <- eval(quote(substitute(list(...))), frame)
  if (length(dots) == 1) {
    return(invisible())
  }
  given <- sub("^list[(](.*)[)]$", "\\1", deparse1(tidy_call(dots)))
  message <- sprintf("`...` must be empty, not `%s`. Is an argument misnamed?", given)
  abort("bad_argument", message, .ctx, list(argument = "..."))
}
