# The operators. The calls that loops repeat use .Call() directly: an R wrapper adds a microsecond
# to each.

#' @export
Ops.gpu_array <- function(e1, e2) {
  # nolint start: object_usage_linter.
  if (missing(e2)) {
    return(operate_alone(.Generic, e1, sys.call()))
  }
  result <- .Call(`_gpuvec_cpp_binary`, .Generic, e1, e2)
  if (is.null(result)) operate_on_host(.Generic, list(e1, e2), sys.call()) else result
  # nolint end
}

# R looks for a method of the operator itself before one of the group, and a miss is slow.
register_operators <- function() {
  for (generic in c("+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "&", "|")) {
    register_method(generic, Ops.gpu_array)
  }
  # The same function, so that R finds no conflict between the two classes.
  registerS3method("Ops", "gpu_sparse", Ops.gpu_array, baseenv())
  # From R 4.3: beside a factor or a date, ours is the method that can fetch the array.
  register_method("chooseOpsMethod", function(x, y, mx, my, cl, reverse) TRUE)
}

binary_operators <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|"
)

# Before version 4.3, R cannot choose between two classes' methods, and so needs a mask.
declare(
  if (getRversion() < "4.3.0") binary_operators,
  topic = "Operators and maths", alone = TRUE, when = "mixed", placed = NULL,
  version = function(..., .ctx) operate_on_host(name, list(...), .ctx$call),
  batch = elementwise_rule(name, "any")
)
declare(
  if (getRversion() >= "4.3.0") binary_operators,
  topic = "Operators and maths", alone = TRUE, when = "mixed", batch = elementwise_rule(name, "any")
)

operate_alone <- function(generic, x, .ctx) {
  if (is.atomic(x)) apply_unary(generic, x, .ctx) else operate_on_host(generic, list(x), .ctx)
}

operate_on_host <- function(generic, operands, .ctx) {
  if (any(are_traced(operands))) {
    return(do.call(traceable(generic), operands))
  }
  .ctx <- name_call(.ctx, generic)
  if (!generic %in% comparisons) refuse_non_numbers(operands, .ctx)
  operate <- if (any(vapply(operands, is_sparse, NA))) operate_on_sparse else through_host
  operate(generic, operands, .ctx)
}

# R would refuse these too, but only after the other operand had been fetched.
refuse_non_numbers <- function(operands, .ctx) {
  for (k in seq_along(operands)) {
    operand <- operands[[k]]
    if (!is.object(operand) && !mode(operand) %in% c("numeric", "logical", "complex", "NULL")) {
      abort_argument(paste0("e", k), operand, "a double, integer, logical or complex vector", .ctx)
    }
  }
}

#' Add two vectors on the device
#'
#' `a + b` for vectors of equal length, with R's types, attributes and `NA`.
#'
#' With plain inputs nearly all of the time goes on moving them. For more than one operation, keep
#' the data on the device with [as_gpu()] and write `a + b`.
#'
#' @param a,b Double, integer, logical or complex vectors, matrices or arrays, plain or
#'   [gpu_array]s; or time series over the same times.
#' @return A `gpu_array` if either input is one, and otherwise what `a + b` gives.
#' @export
#' @examples
#' gpu_vecadd(c(1, 2, NA), c(10, 20, 30))
#' gpu_vecadd(as_gpu(1:3), 4:6)
#' all.equal(gpu_vecadd(mdeaths, fdeaths), ldeaths)
gpu_vecadd <- function(a, b) {
  if (missing(a)) abort_missing("a", sys.call())
  if (missing(b)) abort_missing("b", sys.call())
  if (inherits(a, "ts") || inherits(b, "ts")) {
    return(add_series(a, b, sys.call()))
  }
  cpp_vecadd(a, b, sys.call())
}

add_series <- function(a, b, .ctx) {
  series <- Filter(stats::is.ts, list(a, b))
  values <- function(x) if (stats::is.ts(x)) `attr<-`(unclass(x), "tsp", NULL) else x
  result <- cpp_vecadd(values(a), values(b), .ctx)
  times <- lapply(series, stats::tsp)
  if (!isTRUE(all.equal(times[[1]], times[[length(times)]]))) {
    spans <- vapply(times, function(tsp) paste(signif(tsp[1:2], 7), collapse = " to "), "")
    message <- sprintf("`a` and `b` must cover the same times, not %s and %s.", spans[1], spans[2])
    abort("non_conformable", message, .ctx)
  }
  if (is_gpu(result)) result else structure(result, tsp = times[[1]], class = class(series[[1]]))
}
