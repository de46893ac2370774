# The device shrinks each array to a few plain values that have the same summary. R's own function
# then combines those with the other arguments, and so supplies its types and its empty cases.
#' @export
Summary.gpu_array <- function(..., na.rm = FALSE) {
  generic <- .Generic # nolint: object_usage_linter.
  call <- name_call(sys.call(), generic)
  na.rm <- check_flag(na.rm, "na.rm", call)
  if (generic == "sum" && ...length() == 1) {
    return(cpp_sum(..1, na.rm, FALSE, call))
  }
  values <- list(...)
  finite <- generic == "range" && isTRUE(values[["finite"]])
  if (generic %in% c("sum", "prod")) {
    # na.rm must not remove a NaN that is a partial result.
    return(call_on_host(generic, lapply(values, total_of, generic, na.rm, call), call))
  }
  shrunk <- lapply(values, function(x) {
    if (!is_gpu_value(x) || !is_real(x)) {
      x
    } else if (generic %in% c("any", "all")) {
      truth_values(x, call)
    } else {
      as.vector(cpp_extremes(x, na.rm, finite, call), if (is.double(x)) "double" else "integer")
    }
  })
  call_on_host(generic, c(shrunk, na.rm = na.rm), call)
}

total_of <- function(x, generic, na.rm, call) {
  if (is_gpu_value(x) && generic == "sum") {
    cpp_sum(x, na.rm, FALSE, call)
  } else if (is_gpu_value(x) && is_real(x)) {
    cpp_product(x, na.rm, call)
  } else {
    call_on_host(generic, list(x, na.rm = na.rm), call)
  }
}

# In the type of `x`, so that R warns of doubles as it would have.
truth_values <- function(x, call) {
  as.vector(cpp_truth_values(x, call), typeof(x))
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
  cpp_sum(apply_unary("is.na", x, sys.call()), FALSE, FALSE, sys.call()) > 0
}
