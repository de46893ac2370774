# pmax(), pmin() and atan2().

pmax_version <- function(name) {
  force(name)
  function(..., na.rm = FALSE, .ctx) {
    operands <- list(...)
    if (!is_flag(na.rm) || !are_real(operands) || cpp_recycled_length(operands) == 0) {
      return(NULL)
    }
    length <- cpp_recycled_length(operands)
    if (any(length %% vapply(operands, length, 0) != 0)) {
      warn("an argument will be fractionally recycled", .ctx)
    }
    result <- Reduce(function(a, b) {
      cpp_compute(name, list(na.rm, a, if (is.logical(b)) b + 0L else b), length, .ctx)
    }, operands)
    if (length(operands) == 1) result <- flatten(result, .ctx)
    if (length(..1) == length) shaped_like(result, ..1, .ctx) else result
  }
}

device_atan2 <- function(y, x, .ctx) {
  if (is_real(y) && is_real(x)) like_longest(compute("atan2", y, x, .ctx = .ctx), list(y, x), .ctx)
}

declare(
  c("pmax", "pmin"),
  topic = "Element by element", version = pmax_version(name),
  batch = elementwise_rule(name, "first"), needs = "real numbers, and no empty argument"
)
declare(
  "atan2",
  topic = "Element by element", version = device_atan2, batch = elementwise_rule(name, "first"),
  needs = "real numbers"
)
