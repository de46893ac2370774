# order().

# As R gives subscripts: integers, unless the vector is too long for that.
as_subscripts <- function(positions, length, call) {
  if (length <= .Machine$integer.max) as_type(positions, "integer", call) else positions
}

device_order <- function(..., na.last = TRUE, decreasing = FALSE,
                          method = c("auto", "shell", "radix"), call) {
  method <- as_if_called(call, match.arg(method, c("auto", "shell", "radix")))
  keys <- lapply(list(...), ordering_key, method, call)
  if (!can_order(keys, na.last, decreasing, method)) {
    return(NULL)
  }
  keys <- Map(function(key, falls) if (falls) -key else key, keys, decreasing)
  positions <- cpp_order_by(unname(keys), numeric(length(keys)), !isFALSE(na.last), call)
  if (is.na(na.last)) {
    is_complete <- !Reduce(`|`, lapply(keys, is.na))
    positions <- positions[cpp_take(is_complete, positions, call)]
  }
  as_subscripts(positions, length(keys[[1]]), call)
}

# R ranks a factor, or text in the locale's order, for us. NULL if the key is of no use.
ordering_key <- function(key, method, call) {
  if (!is_gpu_value(key) && (is.factor(key) || (is.character(key) && method != "radix"))) {
    key <- as.vector(xtfrm(key))
  }
  if (is_real(key)) flatten(key, call)
}

can_order <- function(keys, na.last, decreasing, method) {
  directions <- if (method == "shell") 1 else c(1, length(keys))
  are_real(keys) && length(unique(vapply(keys, length, 0))) == 1 &&
    (is_flag(na.last) || identical(na.last, NA)) &&
    length(decreasing) %in% directions && all(vapply(decreasing, is_flag, NA))
}
