# Other code relies on these to drop the class, so they return a handle with no attributes.

#' @export
as.double.gpu_array <- function(x, ...) {
  cpp_coerce(x, double(), sys.call())
}

#' @export
as.integer.gpu_array <- function(x, ...) {
  cpp_coerce(x, integer(), sys.call())
}

#' @export
as.logical.gpu_array <- function(x, ...) {
  cpp_coerce(x, logical(), sys.call())
}

#' @export
as.complex.gpu_array <- function(x, ...) {
  cpp_coerce(x, complex(), sys.call())
}

#' @export
as.vector.gpu_array <- function(x, mode = "any") {
  type <- if (identical(mode, "any")) typeof(x) else mode
  if (isTRUE(type %in% c("numeric", "double", "integer", "logical", "complex"))) {
    cpp_coerce(x, vector(type), sys.call())
  } else {
    call_on_host("as.vector", list(x, mode), sys.call())
  }
}
