# pmax(), pmin() and atan2().

pmax_version <- function(name) {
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

device_atan2 <- function(y, x, call) {
  if (is_real(y) && is_real(x)) like_longest(compute("atan2", y, x, call = call), list(y, x), call)
}
