# `[<-`, `[[<-` and `length<-` of a gpu_array. The value is the last argument, whether or not it is
# named.

#' @export
`[<-.gpu_array` <- function(x, ..., value) {
  is_given <- !missing(value) && !is.null(value)
  result <- if (is_given) .Call(`_gpuvec_cpp_shortcut`, "[<-", x, environment(), value)
  if (!is.null(result)) {
    return(result)
  }
  .ctx <- sys.call()
  subscripts <- arguments(...)
  if (missing(value)) {
    value <- last_argument(subscripts, .ctx)
    subscripts <- subscripts[-length(subscripts)]
  }
  assign_any(x, if (length(subscripts) == 0) list(substitute()) else subscripts, value, .ctx)
}

last_argument <- function(values, .ctx) {
  if (!isFALSE(cpp_gaps(values)[length(values)])) abort_missing("value", .ctx)
  values[[length(values)]]
}

assign_any <- function(x, subscripts, value, .ctx) {
  if (!is_numbers(x) || !(is_numbers(value) || is.null(value))) {
    return(through_host("[<-", c(list(x), subscripts, list(value = value)), .ctx, list(x, value)))
  }
  if (length(x) + length(value) == 0 && typeof(x) == typeof(value)) {
    return(own_handle(x, .ctx))
  }
  assign_to(x, subscripts, if (is.null(value)) logical() else value, .ctx)
}

assign_to <- function(x, subscripts, value, .ctx) {
  if (length(subscripts) == 1) {
    return(assign_elements(x, subscripts, value, .ctx))
  }
  if (length(subscripts) != length(dim(x))) {
    where <- if (length(subscripts) == 2) " on matrix"
    abort("bad_argument", paste0("incorrect number of subscripts", where), .ctx)
  }
  cpp_assign(x, resolve_axes(x, subscripts, .ctx, with_labels = FALSE)$subscripts, value, .ctx)
}

assign_elements <- function(x, subscripts, value, .ctx) {
  appended <- NULL
  if (!cpp_gaps(subscripts) && !is_index(subscripts[[1]])) {
    subscript <- subscripts[[1]]
    if (is.character(subscript) && !(is.matrix(subscript) && ncol(subscript) == length(dim(x)))) {
      found <- resolve_names(x, subscript)
      subscripts[[1]] <- found$positions
      appended <- found$appended
    } else {
      subscripts[[1]] <- as.vector(pick_positions("[", x, subscripts, .ctx))
    }
  }
  result <- cpp_assign(x, subscripts, value, .ctx)
  if (length(result) > length(x) && (!is.null(names(x)) || !is.null(appended))) {
    blanks <- character(length(result) - length(names(x)) - length(appended))
    names(result) <- c(names(x), blanks, appended)
  }
  result
}

#' @export
`[[<-.gpu_array` <- function(x, ..., value) {
  .ctx <- sys.call()
  subscripts <- arguments(...)
  if (missing(value)) {
    value <- last_argument(subscripts, .ctx)
    subscripts <- subscripts[-length(subscripts)]
  }
  subscripts <- as_host(subscripts)
  if (!is_numbers(x) || !is_numbers(value)) {
    return(through_host("[[<-", c(list(x), subscripts, list(value = value)), .ctx, list(x, value)))
  }
  if (length(value) != 1) {
    as_if_called(.ctx, `[[<-`(c(0, 0), 1, value = numeric(min(length(value), 2))))
  }
  if (!may_append(x, subscripts)) {
    subscripts <- list(position_of_element(x, subscripts, .ctx))
    if (is.na(subscripts[[1]])) abort("bad_argument", "[[ ]] subscript out of bounds", .ctx)
  }
  assign_to(x, subscripts, value, .ctx)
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
  .ctx <- sys.call()
  if (!is_numbers(x)) {
    return(through_host("length<-", list(x, value), .ctx))
  }
  count <- if (length(value) == 1 && !is.logical(value)) count_in(value, .ctx)
  if (!isTRUE(count >= 0 && count <= max_length)) {
    abort_argument("value", value, "a number from 0 to 2^52", .ctx)
  }
  if (count == length(x)) {
    return(own_handle(x, .ctx))
  }
  labels <- names(x)
  if (!is.null(labels)) labels <- c(labels, character(max(count - length(x), 0)))[seq_len(count)]
  cpp_repeat(x, 0, count, new_shape(names = labels), .ctx)
}

declare(c("[[<-", "length<-"), topic = "Types and shapes", alone = TRUE)
