# The value is the last argument, whether or not it is named.

#' @export
`[<-.gpu_array` <- function(x, ..., value) {
  call <- sys.call()
  subscripts <- arguments(...)
  if (missing(value)) {
    value <- last_argument(subscripts, call)
    subscripts <- subscripts[-length(subscripts)]
  }
  assign_any(x, if (length(subscripts) == 0) list(substitute()) else subscripts, value, call)
}

last_argument <- function(values, call) {
  if (!isFALSE(cpp_gaps(values)[length(values)])) abort_missing("value", call)
  values[[length(values)]]
}

assign_any <- function(x, subscripts, value, call) {
  if (!is_numbers(x) || !(is_numbers(value) || is.null(value))) {
    return(through_host("[<-", c(list(x), subscripts, list(value = value)), call, list(x, value)))
  }
  if (length(x) + length(value) == 0 && typeof(x) == typeof(value)) {
    return(x)
  }
  assign_to(x, subscripts, if (is.null(value)) logical() else value, call)
}

assign_to <- function(x, subscripts, value, call) {
  if (length(subscripts) == 1) {
    return(assign_elements(x, subscripts, value, call))
  }
  if (length(subscripts) != length(dim(x))) {
    where <- if (length(subscripts) == 2) " on matrix"
    abort("bad_argument", paste0("incorrect number of subscripts", where), call)
  }
  cpp_assign(x, resolve_axes(x, subscripts, call, with_labels = FALSE)$subscripts, value, call)
}

assign_elements <- function(x, subscripts, value, call) {
  appended <- NULL
  if (!cpp_gaps(subscripts) && !is_index(subscripts[[1]])) {
    subscript <- subscripts[[1]]
    if (is.character(subscript) && !(is.matrix(subscript) && ncol(subscript) == length(dim(x)))) {
      found <- resolve_names(x, subscript)
      subscripts[[1]] <- found$positions
      appended <- found$appended
    } else {
      subscripts[[1]] <- as.vector(pick_positions("[", x, subscripts, call))
    }
  }
  result <- cpp_assign(x, subscripts, value, call)
  if (length(result) > length(x) && (!is.null(names(x)) || !is.null(appended))) {
    blanks <- character(length(result) - length(names(x)) - length(appended))
    names(result) <- c(names(x), blanks, appended)
  }
  result
}

#' @export
`[[<-.gpu_array` <- function(x, ..., value) {
  call <- sys.call()
  subscripts <- arguments(...)
  if (missing(value)) {
    value <- last_argument(subscripts, call)
    subscripts <- subscripts[-length(subscripts)]
  }
  subscripts <- as_host(subscripts)
  if (!is_numbers(x) || !is_numbers(value)) {
    return(through_host("[[<-", c(list(x), subscripts, list(value = value)), call, list(x, value)))
  }
  if (length(value) != 1) {
    as_if_called(call, `[[<-`(c(0, 0), 1, value = numeric(min(length(value), 2))))
  }
  if (!may_append(x, subscripts)) {
    subscripts <- list(position_of_element(x, subscripts, call))
    if (is.na(subscripts[[1]])) abort("bad_argument", "[[ ]] subscript out of bounds", call)
  }
  assign_to(x, subscripts, value, call)
}

may_append <- function(x, subscripts) {
  if (length(subscripts) != 1 || length(subscripts[[1]]) != 1) {
    return(FALSE)
  }
  subscript <- subscripts[[1]]
  is.character(subscript) || (is_index(subscript) && isTRUE(unclass(subscript) >= length(x) + 1))
}

#' @export
`length<-.gpu_array` <- function(x, value) {
  call <- sys.call()
  if (!is_numbers(x)) {
    return(through_host("length<-", list(x, value), call))
  }
  count <- if (length(value) == 1 && !is.logical(value)) count_in(value, call)
  if (!isTRUE(count >= 0 && count <= max_length)) {
    abort_argument("value", value, "a number from 0 to 2^52", call)
  }
  if (count == length(x)) {
    return(x)
  }
  labels <- names(x)
  if (!is.null(labels)) labels <- c(labels, character(max(count - length(x), 0)))[seq_len(count)]
  cpp_repeat(x, 0, count, new_shape(names = labels), call)
}
