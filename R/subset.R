# R's own subscripting runs on an array of positions, which takes no memory and has the shape of
# the real one. That gives R's rules, errors and attributes; the device then gathers the values.

positions_of <- function(x) {
  shape <- attributes(x)[names(attributes(x)) %in% c("dim", "dimnames", "names")]
  # Written as an assignment, this would make R expand the sequence.
  `attributes<-`(seq_len(length(x)), shape)
}

pick_positions <- function(generic, x, others, call) {
  call_on_host(generic, c(list(positions_of(x)), others), call)
}

is_on_device <- function(x) {
  !cpp_state(x) %in% c("plain", "exposed")
}

# The elements of `x` at `positions`, in their shape, as a plain vector.
fetch <- function(x, positions, call) {
  if (is_on_device(x)) {
    return(cpp_as_host(cpp_gather(x, positions, call), call))
  }
  values <- .subset(x, as.vector(positions))
  attributes(values) <- attributes(positions)
  values
}

# The same as a gpu_array. An array on the host is not uploaded for the sake of a few elements.
gather <- function(x, positions, call) {
  if (is_on_device(x)) {
    cpp_gather(x, positions, call)
  } else {
    push(fetch(x, positions, call), cpp_is_single(x), call)
  }
}

#' @export
`[.gpu_array` <- function(x, ...) {
  call <- sys.call()
  # rank() would compare the elements of a classed vector two at a time, each through this method.
  if (sys.parent() > 0 && identical(sys.function(sys.parent()), rank)) {
    return(call_on_host("[", arguments(x, ...), sys.call(sys.parent())))
  }
  gather(x, pick_positions("[", x, arguments(...), call), call)
}

#' @export
`[[.gpu_array` <- function(x, ...) {
  call <- sys.call()
  fetch(x, pick_positions("[[", x, arguments(...), call), call)
}

#' @importFrom utils head
#' @export
head.gpu_array <- function(x, ...) {
  call <- sys.call()
  gather(x, pick_positions("head", x, list(...), call), call)
}

#' @importFrom utils tail
#' @export
tail.gpu_array <- function(x, ...) {
  call <- sys.call()
  gather(x, pick_positions("tail", x, list(...), call), call)
}
