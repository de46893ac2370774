# seq() and seq_along().

device_seq <- function(from, to, by, length.out, along.with, ..., call) {
  given <- given_arguments(c("from", "to", "by", "length.out", "along.with"), environment())
  if (...length() > 0 || !all(vapply(given, is_real, NA))) {
    return(NULL)
  }
  if (!is.null(given$along.with)) {
    given$length.out <- length(along.with)
    given$along.with <- NULL
  }
  if (is_long(rough_length(given) + 1)) {
    result <- tryCatch(do.call(gpu_seq, given), gpuvec_bad_argument = function(condition) NULL)
    if (is_long(length(result))) result
  }
}

rough_length <- function(given) {
  if (any(lengths(given) != 1)) {
    return(length(given$from))
  }
  given <- utils::modifyList(list(from = 1, to = 1, by = 1), lapply(given, function(x) x[[1]] + 0))
  c(given$length.out, abs((given$to - given$from) / given$by) + 1)[1]
}

device_seq_along <- function(along.with, call) {
  if (!missing(along.with) && is_gpu_value(along.with) && is_long(length(along.with))) {
    if (!is_sparse(along.with) && length(along.with) > 0) gpu_seq(length(along.with))
  }
}
