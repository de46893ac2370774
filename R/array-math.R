# An element-wise function of one array: on the device if it can be, else through the host.
apply_unary <- function(generic, x, call) {
  result <- .Call(`_gpuvec_cpp_unary`, generic, x, call)
  if (is.null(result)) through_host(generic, list(x), name_call(call, generic)) else result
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
  call <- name_call(sys.call(), generic)
  # For log(base = b, x), R hands a method each value under the other's name.
  if (generic == "log" && ...length() == 1 && has_base_first(call, parent.frame())) {
    return(apply_with_parameter(generic, ..1, list(x), call))
  }
  apply_with_parameter(generic, x, if (...length() == 0) parameter else list(...), call)
}

cumulate <- function(generic, x, call) {
  result <- cpp_cumulate(generic, x, call)
  if (is.null(result)) through_host(generic, list(x), name_call(call, generic)) else result
}

has_base_first <- function(call, frame) {
  first <- c(names(match.call(function(...) NULL, call, envir = frame))[-1], "")[1]
  nzchar(first) && startsWith("base", first)
}

apply_with_parameter <- function(generic, x, given, call) {
  name <- names(math_parameters[[generic]])
  matched <- !is.null(name) && length(given) == 1 && startsWith(name, c(names(given), "")[1])
  result <- if (matched) cpp_with_parameter(generic, x, given[[1]], call)
  if (is.null(result)) through_host(generic, c(list(x), given), call) else result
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
