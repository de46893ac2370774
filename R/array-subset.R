has_node <- function(x) {
  state <- cpp_state(x)
  state != "plain" && state != "exposed"
}

# The elements of `x` at `positions`, in their shape, as a plain vector.
fetch <- function(x, positions, call) {
  if (has_node(x)) {
    return(cpp_as_host(cpp_gather(x, positions, call), call))
  }
  values <- .subset(x, as.vector(positions))
  attributes(values) <- attributes(positions)
  values
}

#' @export
`[.gpu_array` <- function(x, ..., drop = TRUE) {
  call <- sys.call()
  subscripts <- arguments(...)
  # rank() would compare the elements of a classed vector two at a time, each through this method.
  is_mask <- length(subscripts) == 1 && is.logical(subscripts[[1]])
  if (is_mask && sys.parent() > 0 && identical(sys.function(sys.parent()), rank)) {
    return(call_on_host("[", c(list(x), subscripts), sys.call(sys.parent())))
  }
  pick(x, subscripts, missing(drop) || !is_false(drop), call)
}

pick <- function(x, subscripts, drop, call) {
  if (length(subscripts) <= 1 && all(cpp_gaps(subscripts))) {
    x
  } else if (!has_node(x)) {
    # An array on the host is not uploaded for the sake of a few elements.
    positions <- pick_positions("[", x, c(subscripts, drop = drop), call)
    push(fetch(x, positions, call), cpp_is_single(x), call)
  } else if (length(subscripts) == 1) {
    pick_elements(x, subscripts[[1]], drop, call)
  } else if (length(subscripts) == length(dim(x))) {
    axes <- resolve_axes(x, subscripts, call)
    cpp_pick_block(x, axes$subscripts, axes$labels, drop, call)
  } else {
    abort("bad_argument", "incorrect number of dimensions", call)
  }
}

pick_elements <- function(x, subscript, drop, call) {
  if (is_index(subscript) && is.null(names(x)) && length(dim(x)) != 1) {
    cpp_pick_elements(x, subscript, call)
  } else {
    cpp_gather(x, pick_positions("[", x, list(subscript, drop = drop), call), call)
  }
}

#' @export
`[[.gpu_array` <- function(x, ...) {
  call <- sys.call()
  fetch(x, position_of_element(x, arguments(...), call), call)
}

#' @importFrom utils head
#' @export
head.gpu_array <- function(x, ...) {
  as_if_called(sys.call(), utils::getS3method("head", "default")(x, ...))
}

#' @importFrom utils tail
#' @export
tail.gpu_array <- function(x, ...) {
  method <- utils::getS3method("tail", if (is.array(x)) "array" else "default")
  as_if_called(sys.call(), method(x, ...))
}
