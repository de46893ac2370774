# `[`, `[[`, head() and tail() of a gpu_array.

has_node <- function(x) {
  state <- cpp_state(x)
  state != "plain" && state != "exposed"
}

# The elements of `x` at `positions`, in their shape, as a plain vector.
fetch <- function(x, positions, .ctx) {
  if (has_node(x)) {
    return(cpp_as_host(cpp_gather(x, positions, .ctx), .ctx))
  }
  values <- .subset(x, as.vector(positions))
  attributes(values) <- attributes(positions)
  values
}

#' @export
`[.gpu_array` <- function(x, ..., drop = TRUE) {
  drop <- missing(drop) || !is_false(drop)
  result <- .Call(`_gpuvec_cpp_shortcut`, "[", x, environment(), drop)
  if (!is.null(result)) {
    return(result)
  }
  .ctx <- sys.call()
  subscripts <- arguments(...)
  # rank() would compare the elements of a classed vector two at a time, each through this method.
  is_mask <- length(subscripts) == 1 && is.logical(subscripts[[1]])
  if (is_mask && sys.parent() > 0 && identical(sys.function(sys.parent()), rank)) {
    return(call_on_host("[", c(list(x), subscripts), sys.call(sys.parent())))
  }
  pick(x, subscripts, drop, .ctx)
}

# The bridge calls this for a masked `[` that has no shortcut.
pick_as_called <- function(.ctx, ..., drop = TRUE) {
  values <- arguments(...)
  pick(values[[1]], values[-1], missing(drop) || !is_false(drop), .ctx)
}

pick <- function(x, subscripts, drop, .ctx) {
  if (length(subscripts) <= 1 && all(cpp_gaps(subscripts))) {
    own_handle(x, .ctx)
  } else if (!has_node(x)) {
    # An array on the host is not uploaded for the sake of a few elements.
    positions <- pick_positions("[", x, c(subscripts, drop = drop), .ctx)
    push(fetch(x, positions, .ctx), cpp_is_single(x), .ctx)
  } else if (length(subscripts) == 1) {
    pick_elements(x, subscripts[[1]], drop, .ctx)
  } else if (length(subscripts) == length(dim(x))) {
    axes <- resolve_axes(x, subscripts, .ctx)
    cpp_pick_block(x, axes$subscripts, axes$labels, drop, .ctx)
  } else {
    abort("bad_argument", "incorrect number of dimensions", .ctx)
  }
}

pick_elements <- function(x, subscript, drop, .ctx) {
  if (is_index(subscript) && is.null(names(x)) && length(dim(x)) != 1) {
    cpp_pick_elements(x, subscript, .ctx)
  } else if (is.null(dim(x)) && is_long_index(subscript, length(x))) {
    values <- cpp_pick_elements(flatten(x, .ctx), subscript, .ctx)
    reshape_to(values, new_shape(names = picked_names(names(x), subscript, length(values))), .ctx)
  } else {
    cpp_gather(x, pick_positions("[", x, list(subscript, drop = drop), .ctx), .ctx)
  }
}

#' @export
`[[.gpu_array` <- function(x, ...) {
  .ctx <- sys.call()
  fetch(x, position_of_element(x, arguments(...), .ctx), .ctx)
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

declare("[[", topic = "Types and shapes", alone = TRUE, batch = batch_element)
declare(
  c("head", "tail"), "utils",
  topic = "Types and shapes", alone = TRUE, batch = end_rule(r_function(name))
)
