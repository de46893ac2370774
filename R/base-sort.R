# sort() and is.unsorted().

# Every sort is stable and complete, which meets any `method` and any `partial`.
device_sort <- function(x, decreasing = FALSE, na.last = NA, partial = NULL, method = NULL,
                          index.return = FALSE, .ctx) {
  if (!is.logical(decreasing)) abort_argument("decreasing", decreasing, "TRUE or FALSE", .ctx)
  decreasing <- check_flag(decreasing, "decreasing", .ctx)
  na.last <- as_host(na.last)
  if (!identical(is.na(na.last), TRUE)) na.last <- check_flag(na.last, "na.last", .ctx)
  if (!is.null(partial)) x <- flatten(x, .ctx)
  if (is_attempt() && (!is.null(partial) || isTRUE(pmatch(method, "quick") == 1))) {
    leave_to_r("Only R's own code leaves the order of a partial sort, or of ties in a quick one.")
  }
  if (check_flag(index.return, "index.return", .ctx)) {
    if (is.na(na.last)) x <- x[!is.na(x)]
    positions <- sorting_positions(x, decreasing, na.last, .ctx)
    fits <- length(x) <= .Machine$integer.max
    list(x = x[positions], ix = if (fits) as_gpu(as.integer(positions)) else positions)
  } else {
    sort_values(x, decreasing, na.last, .ctx)
  }
}

sort_values <- function(x, decreasing, na.last, .ctx) {
  if (!is.null(names(x)) || is.complex(x) || length(dim(x)) == 1) {
    return(x[sorting_positions(x, decreasing, na.last, .ctx)])
  }
  sorted <- cpp_sort(x, decreasing, .ctx)
  if (length(sorted) == length(x)) sorted else place_missing(sorted, x[is.na(x)], na.last)
}

sorting_positions <- function(x, decreasing, na.last, .ctx) {
  x <- flatten(x, .ctx)
  if (!anyNA(x)) {
    return(cpp_order(x, decreasing, .ctx))
  }
  positions <- gpu_seq(length(x))
  present <- positions[!is.na(x)]
  place_missing(present[cpp_order(x[present], decreasing, .ctx)], positions[is.na(x)], na.last)
}

place_missing <- function(present, absent, na.last) {
  if (is.na(na.last)) present else if (na.last) c(present, absent) else c(absent, present)
}

# R's function has dealt with missing values. Its versions agree only that `strictly` comes last.
device_is_unsorted <- function(x, ..., .ctx) {
  strictly <- ...elt(...length())
  if (is_real(x) && is_flag(strictly)) {
    values <- flatten(x, .ctx)
    later <- values[-1]
    earlier <- values[-length(values)]
    any(if (strictly) later <= earlier else later < earlier)
  }
}

declare(
  "is.unsorted",
  topic = "Order and search", method = device_is_unsorted, needs = "real numbers"
)
declare("sort", topic = "Order and search", method = device_sort, batch = batch_sort)
