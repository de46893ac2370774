#' @export
Summary.gpu_array <- function(..., na.rm = FALSE) {
  generic <- .Generic # nolint: object_usage_linter.
  call <- name_call(sys.call(), generic)
  if (generic != "sum") {
    return(call_on_host(generic, list(..., na.rm = na.rm), call))
  }
  na.rm <- check_flag(na.rm, "na.rm", call)
  if (...length() == 1) {
    return(cpp_sum(..1, na.rm, FALSE, call))
  }
  totals <- lapply(unname(list(...)), function(x) {
    if (is_gpu_value(x)) {
      cpp_sum(x, na.rm, FALSE, call)
    } else {
      as_if_called(call, sum(x, na.rm = na.rm))
    }
  })
  do.call(sum, totals)
}

#' @export
mean.gpu_array <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!isTRUE(trim == 0)) {
    return(call_on_host("mean", list(x, trim = trim, na.rm = na.rm), sys.call()))
  }
  cpp_sum(x, isTRUE(na.rm), TRUE, sys.call())
}

#' @export
anyNA.gpu_array <- function(x, recursive = FALSE) {
  cpp_sum(test_elements("is.na", x, sys.call()), FALSE, FALSE, sys.call()) > 0
}
