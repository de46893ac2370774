# Dimensions and names.

new_shape <- function(dim = NULL, dimnames = NULL, names = NULL) {
  list(dim, dimnames, names)
}

# The same elements, with no attributes but `shape`.
reshape_to <- function(x, shape, call) {
  cpp_repeat(x, 1, length(x), shape, call)
}

flatten <- function(x, call) {
  reshape_to(x, new_shape(), call)
}

shape_of <- function(x) {
  new_shape(dim(x), dimnames(x), if (is.null(dim(x))) names(x))
}

# `result` has no attributes, and the length of `model`.
shaped_like <- function(result, model, call) {
  if (length(attributes(model)) <= is.object(model)) {
    return(result)
  }
  with_attributes_of(reshape_to(result, shape_of(model), call), model)
}

# One that is NULL is left as it is.
with_attributes <- function(x, attributes) {
  for (name in names(Filter(Negate(is.null), attributes))) attr(x, name) <- attributes[[name]]
  x
}

# Setting an attribute of a shared array would wrap its handle, and tie the two arrays together
# for gpu_free().
with_new_attribute <- function(x, setter, value, call) {
  if (has_node(x)) x <- cpp_new_handle(x, call)
  class <- oldClass(x)
  oldClass(x) <- NULL
  x <- as_if_called(call, setter(x, as_host(value)))
  oldClass(x) <- class
  x
}

#' @export
`dim<-.gpu_array` <- function(x, value) {
  with_new_attribute(x, `dim<-`, value, sys.call())
}

#' @export
`names<-.gpu_array` <- function(x, value) {
  with_new_attribute(x, `names<-`, value, sys.call())
}

#' @export
`dimnames<-.gpu_array` <- function(x, value) {
  with_new_attribute(x, `dimnames<-`, value, sys.call())
}
