# The long plain data of a gradient's function, which are uploaded once.
#
# Each is held with its copy, and known by its address. That reference makes R copy a vector before
# it changes it, so changed data have another address. An upload is kept for as long as each call
# uses it.

new_uploads <- function() {
  list2env(list(kept = NULL, used = NULL))
}

end_uploads <- function(uploads) {
  uploads$kept <- if (is.null(uploads$is_volatile)) uploads$used
  uploads$used <- NULL
}

# data.table changes columns in place, whatever refers to them.
note_data <- function(x) {
  if (is.list(x) && !is.null(the$tape) && holds_data_table(x)) the$tape$uploads$is_volatile <- TRUE
}

holds_data_table <- function(x) {
  inherits(x, "data.table") || (is.list(x) && any(vapply(unclass(x), holds_data_table, NA)))
}

uploaded <- function(x) {
  .Call(`_gpuvec_cpp_uploaded`, x)
}

# The bridge calls this at the first use of `x`.
new_upload <- function(x) {
  if (is.factor(x)) {
    as_gpu_frame(list2DF(list(x)))[[1]]
  } else if (isS4(x)) {
    as_gpu(x)
  } else {
    as_operand(x, NULL)
  }
}

# For a call with long plain data, and with no traced value. A few elements are R's to pick or set.
is_worth_uploads <- function(name, values) {
  is_small <- if (name == "[") picks_few(values) else name %in% c("[[", "[[<-", "[<-")
  !is_small && is_real(values[[1]])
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
