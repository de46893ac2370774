# The Math and Complex groups, running totals, and the tests for missing values.

# An element-wise function of one array: on the device if it can be, else through the host.
apply_unary <- function(generic, x, .ctx) {
  result <- .Call(`_gpuvec_cpp_unary`, generic, x, .ctx)
  if (is.null(result)) through_host(generic, list(x), name_call(.ctx, generic)) else result
}

# The bridge calls this.
unsigned_at_zero <- function() {
  odd <- c("asin", "asinh", "atan", "atanh", "expm1", "log1p", "sin", "sinh", "tan", "tanh")
  Filter(function(name) 1 / get(name, baseenv())(-0) > 0, odd)
}

# The functions that take a second argument: its name, and its default if there is one.
math_parameters <- list(
  round = list(digits = 0), signif = list(digits = 6), log = list(base = NULL)
)

#' @export
Math.gpu_array <- function(x, ...) {
  generic <- .Generic # nolint: object_usage_linter.
  if (startsWith(generic, "cum")) {
    return(cumulate(generic, x, sys.call()))
  }
  parameter <- math_parameters[[generic]]
  if (...length() == 0 && is.null(parameter[[1]])) {
    return(apply_unary(generic, x, sys.call()))
  }
  .ctx <- name_call(sys.call(), generic)
  # For log(base = b, x), R hands a method each value under the other's name.
  if (generic == "log" && ...length() == 1 && has_base_first(.ctx, parent.frame())) {
    return(apply_with_parameter(generic, ..1, list(x), .ctx))
  }
  apply_with_parameter(generic, x, if (...length() == 0) parameter else list(...), .ctx)
}

cumulate <- function(generic, x, .ctx) {
  result <- cpp_cumulate(generic, x, .ctx)
  if (is.null(result)) through_host(generic, list(x), name_call(.ctx, generic)) else result
}

has_base_first <- function(.ctx, frame) {
  first <- c(names(match.call(function(...) NULL, .ctx, envir = frame))[-1], "")[1]
  nzchar(first) && startsWith("base", first)
}

apply_with_parameter <- function(generic, x, given, .ctx) {
  name <- names(math_parameters[[generic]])
  matched <- !is.null(name) && length(given) == 1 && startsWith(name, c(names(given), "")[1])
  result <- if (matched) cpp_with_parameter(generic, x, given[[1]], .ctx)
  if (is.null(result)) through_host(generic, c(list(x), given), .ctx) else result
}

#' @export
Complex.gpu_array <- function(z) {
  apply_unary(.Generic, z, sys.call()) # nolint: object_usage_linter.
}

#' @export
is.na.gpu_array <- function(x) {
  apply_unary("is.na", x, sys.call())
}

#' @export
is.nan.gpu_array <- function(x) {
  apply_unary("is.nan", x, sys.call())
}

#' @export
is.finite.gpu_array <- function(x) {
  apply_unary("is.finite", x, sys.call())
}

#' @export
is.infinite.gpu_array <- function(x) {
  apply_unary("is.infinite", x, sys.call())
}

declare(
  c(
    "!", "abs", "acos", "asin", "atan", "ceiling", "cos", "cosh", "digamma", "exp", "expm1",
    "floor", "gamma", "is.finite", "is.infinite", "is.na", "is.nan", "lgamma", "log", "log10",
    "log1p", "log2", "round", "sign", "signif", "sin", "sinh", "sqrt", "tan", "tanh", "trunc"
  ),
  topic = "Operators and maths", alone = TRUE, batch = elementwise_rule(name, "first")
)
declare(
  c(
    "acosh", "Arg", "asinh", "atanh", "Conj", "cospi", "Im", "Mod", "Re", "sinpi", "tanpi",
    "trigamma"
  ),
  topic = "Operators and maths", alone = TRUE
)
declare(
  c("cummax", "cummin", "cumprod", "cumsum"),
  topic = "Operators and maths", alone = TRUE,
  batch = running_rule(sub("min", "max", substring(name, 4)), if (name == "cummin") -1L else 1L)
)
