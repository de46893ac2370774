# as.double() and the other coercions.

# Other code relies on these to drop the class, so they return a handle with no attributes.
coerce_to <- function(x, mode, .ctx) {
  if (is_numbers(x) && isTRUE(mode %in% c("numeric", "double", "integer", "logical", "complex"))) {
    cpp_coerce(x, vector(mode), FALSE, .ctx)
  } else {
    call_on_host("as.vector", list(x, mode), .ctx)
  }
}

# A gpu_array with the shape of `x`, uploaded once however often it is used.
as_operand <- function(x, .ctx) {
  if (is_gpu(x) && has_node(x)) {
    return(x)
  }
  if (is_resident(x) && cpp_state(x) == "exposed") record_upload(x, .ctx)
  with_attributes_of(cpp_as_gpu(x, NULL, .ctx), x)
}

# A gpu_array with no shape, in double precision.
as_type <- function(x, mode, .ctx) {
  cpp_coerce(x, vector(mode), TRUE, .ctx)
}

in_precision_of <- function(result, model, .ctx) {
  if (cpp_is_single(model)) cpp_as_gpu(result, "single", .ctx) else result
}

# For the steps of a statistic, whose squares and products would overflow in single precision.
in_double <- function(x, .ctx) {
  if (cpp_is_single(x)) cpp_as_gpu(x, "double", .ctx) else x
}

#' @export
as.double.gpu_array <- function(x, ...) {
  coerce_to(x, "double", sys.call())
}

#' @export
as.integer.gpu_array <- function(x, ...) {
  coerce_to(x, "integer", sys.call())
}

#' @export
as.logical.gpu_array <- function(x, ...) {
  coerce_to(x, "logical", sys.call())
}

#' @export
as.complex.gpu_array <- function(x, ...) {
  coerce_to(x, "complex", sys.call())
}

#' @export
as.vector.gpu_array <- function(x, mode = "any") {
  coerce_to(x, if (identical(mode, "any")) typeof(x) else mode, sys.call())
}

# The version for with_gpu(), where the code that follows should stay on the device.
coercion_version <- function(name) {
  coerce <- get(name, baseenv())
  # Its type is the result's, and as.vector() has none of its own.
  prototype <- coerce(NULL)
  function(x, ..., .ctx) {
    # Loops repeat as.double(a %*% v), and dispatch would take longer than a small product.
    if (...length() == 0 && length(oldClass(x)) == 1 && is_numbers(x)) {
      .Call(`_gpuvec_cpp_coerce`, x, if (is.null(prototype)) x else prototype, TRUE, .ctx)
    } else if (!is_sparse(x)) {
      result <- coerce(if (is_numbers(x) && !is_gpu(x)) cpp_as_gpu(x, NULL, .ctx) else x, ...)
      if (is_resident(result)) cpp_as_gpu(result, NULL, .ctx) else result
    }
  }
}

declare(
  c("as.complex", "as.double", "as.integer", "as.logical", "as.numeric", "as.vector"),
  topic = "Types and shapes", alone = TRUE, version = coercion_version(name),
  batch = if (name != "as.complex") elementwise_rule(name, "none"), needs = "a mode of numbers"
)
