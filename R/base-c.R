# c(), and the joining of arrays that cbind() and unlist() share.

can_join <- function(values) {
  all(vapply(values, function(x) is.null(x) || is_numbers(x), NA))
}

# `lengths` are those to which the values are recycled.
join <- function(values, lengths, runs, shape, .ctx) {
  present <- !vapply(values, is.null, NA)
  cpp_join(values[present], lengths[present], runs, shape, .ctx)
}

#' @export
c.gpu_array <- function(..., recursive = FALSE, use.names = TRUE) {
  .ctx <- sys.call()
  values <- list(...)
  if (!can_join(values)) {
    options <- list(recursive = recursive, use.names = use.names)
    return(through_host("c", c(values, options), .ctx, values))
  }
  concatenate(values, !is_false(use.names), .ctx)
}

concatenate <- function(values, named, .ctx) {
  has_names <- !is.null(names(values)) || !all(vapply(values, function(x) is.null(names(x)), NA))
  labels <- if (has_names && named) joined_names(values)
  join(values, vapply(values, length, 0), 1, new_shape(names = labels), .ctx)
}

joined_names <- function(values) {
  if (length(values) == 1 && is.null(names(values))) {
    return(names(values[[1]]))
  }
  names(do.call(c, lapply(values, function(x) if (!is.null(x)) positions_of(x))))
}

device_c <- function(..., recursive = FALSE, use.names = TRUE, .ctx) {
  values <- list(...)
  if (can_join(values)) concatenate(values, !is_false(use.names), .ctx)
}

declare(
  "c",
  topic = "Totals and joins", alone = TRUE, version = device_c, when = "later",
  batch = batch_join
)
