# seq() and seq_along().

device_seq <- function(from, to, by, length.out, along.with, ..., .ctx) {
  given <- given_arguments(c("from", "to", "by", "length.out", "along.with"), environment())
  # R makes steps of one in no time, and with no memory.
  is_free <- is_attempt() && missing(by) && missing(length.out)
  if (...length() > 0 || is_free || !all(vapply(given, is_real, NA))) {
    return(NULL)
  }
  if (!is.null(given$along.with)) {
    given$length.out <- length(along.with)
    given$along.with <- NULL
  }
  if (is_long(rough_length(given) + 1)) {
    result <- unless_refused(do.call(gpu_seq, given))
    if (is_long(length(result))) if (is_loop_range(.ctx)) as_host(result) else result
  }
}

rough_length <- function(given) {
  if (any(lengths(given) != 1)) {
    return(length(given$from))
  }
  given <- utils::modifyList(list(from = 1, to = 1, by = 1), lapply(given, function(x) x[[1]] + 0))
  c(given$length.out, abs((given$to - given$from) / given$by) + 1)[1]
}

device_seq_along <- function(along.with, .ctx) {
  is_placed <- !missing(along.with) && !is_sparse(along.with) && is_long(length(along.with))
  if (is_placed && length(along.with) > 0 && !is_loop_range(.ctx)) gpu_seq(length(along.with))
}

declare(
  "seq",
  topic = "Making arrays", version = device_seq, when = "always", otherwise = "placing",
  batch = plain_only
)
declare(
  "seq_along",
  topic = "Making arrays", version = device_seq_along, otherwise = "R", batch = batch_places
)
