# Dimensions and names.

# dimnames(), without the cost of its method for an array.
axis_labels <- function(x) {
  if (is.atomic(x)) attr(x, "dimnames", exact = TRUE) else dimnames(x)
}

new_shape <- function(dim = NULL, dimnames = NULL, names = NULL) {
  list(dim, dimnames, names)
}

# The same elements, with no attributes but `shape`.
reshape_to <- function(x, shape, .ctx) {
  cpp_repeat(x, 1, length(x), shape, .ctx)
}

flatten <- function(x, .ctx) {
  reshape_to(x, new_shape(), .ctx)
}

shape_of <- function(x) {
  new_shape(dim(x), axis_labels(x), if (is.null(dim(x))) names(x))
}

# `result` has no attributes, and the length of `model`.
shaped_like <- function(result, model, .ctx) {
  if (length(attributes(model)) <= is.object(model)) {
    return(result)
  }
  with_attributes_of(reshape_to(result, shape_of(model), .ctx), model)
}

# One that is NULL is left as it is.
with_attributes <- function(x, attributes) {
  for (name in names(Filter(Negate(is.null), attributes))) attr(x, name) <- attributes[[name]]
  x
}

# The same values under a handle that gpu_free() treats apart, for a result that is its argument.
own_handle <- function(x, .ctx) {
  if (has_node(x)) cpp_new_handle(x, .ctx) else x
}

# Setting an attribute of a shared array would wrap its handle, and tie the two arrays together
# for gpu_free().
with_new_attribute <- function(x, setter, value, .ctx) {
  x <- own_handle(x, .ctx)
  class <- oldClass(x)
  oldClass(x) <- NULL
  x <- as_if_called(.ctx, setter(x, as_host(value)))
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

declare(c("dim<-", "dimnames<-", "names<-"), topic = "Types and shapes", alone = TRUE)
