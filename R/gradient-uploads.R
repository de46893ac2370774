# The long plain data of a gradient's function, which are uploaded once.
#
# A table holds each by its address. That reference makes R copy a vector before it changes it, so
# changed data have another address. An upload is kept for as long as each call uses it.

new_uploads <- function() {
  list2env(list(kept = utils::hashtab("address"), used = utils::hashtab("address")))
}

end_uploads <- function(uploads) {
  uploads$kept <- if (isTRUE(uploads$is_volatile)) utils::hashtab("address") else uploads$used
  uploads$used <- utils::hashtab("address")
}

# data.table changes columns in place, whatever refers to them.
note_data <- function(x) {
  if (is.list(x) && !is.null(the$tape) && holds_data_table(x)) the$tape$uploads$is_volatile <- TRUE
}

holds_data_table <- function(x) {
  inherits(x, "data.table") || (is.list(x) && any(vapply(unclass(x), holds_data_table, NA)))
}

# `copy` is evaluated only if `x` has none yet.
kept_upload <- function(x, copy) {
  uploads <- the$tape$uploads
  found <- utils::gethash(uploads$used, x, utils::gethash(uploads$kept, x))
  if (is.null(found)) found <- copy
  utils::sethash(uploads$used, x, found)
  found
}

is_for_upload <- function(x) {
  is.atomic(x) && length(x) >= c(the$tape$long, Inf)[1] && !is_gpu(x) &&
    (is.factor(x) || (is_real(x) && is.null(oldClass(x))))
}

uploaded <- function(x) {
  if (!is_for_upload(x)) {
    return(x)
  }
  kept_upload(x, if (is.factor(x)) as_gpu_frame(list2DF(list(x)))[[1]] else as_operand(x, NULL))
}

uploaded_matrix <- function(x) {
  kept_upload(x, as_gpu(x))
}

# The places of the arguments that should move.
arguments_to_upload <- function(name, values, is_traced) {
  places <- NULL
  for (k in seq_along(values)) {
    if (is.atomic(values[[k]]) && is_for_upload(values[[k]])) places <- c(places, k)
  }
  if (is.null(places) || is_traced) places else plain_uploads(name, values, places)
}

# A few elements of plain data are R's to pick or set.
plain_uploads <- function(name, values, places) {
  is_small <- if (name == "[") picks_few(values) else name %in% c("[[", "[[<-", "[<-")
  if (!is_small && is_real(values[[1]])) places[!vapply(values[places], is.factor, NA)]
}

picks_few <- function(values) {
  subscripts <- values[setdiff(seq_along(values)[-1], which(names(values) == "drop"))]
  extents <- if (length(subscripts) > 1) dim(values[[1]]) else length(values[[1]])
  is_list <- vapply(subscripts, function(i) {
    is.character(i) || (is.numeric(i) && (is_resident(i) || !isTRUE(i[1] < 0)))
  }, NA)
  length(extents) != length(subscripts) ||
    prod(ifelse(is_list, lengths(subscripts), extents)) < the$tape$long
}
