# order().

# As R gives subscripts: integers, unless the vector is too long for that.
as_subscripts <- function(positions, length, .ctx) {
  if (length <= .Machine$integer.max) as_type(positions, "integer", .ctx) else positions
}

device_order <- function(..., na.last = TRUE, decreasing = FALSE,
                          method = c("auto", "shell", "radix"), .ctx) {
  method <- as_if_called(.ctx, match.arg(method, c("auto", "shell", "radix")))
  keys <- lapply(list(...), ordering_key, method, .ctx)
  if (!can_order(keys, na.last, decreasing, method)) {
    return(NULL)
  }
  keys <- Map(function(key, falls) if (falls) -key else key, keys, decreasing)
  positions <- cpp_order_by(unname(keys), numeric(length(keys)), !isFALSE(na.last), .ctx)
  if (is.na(na.last)) {
    is_complete <- !Reduce(`|`, lapply(keys, is.na))
    positions <- positions[cpp_take(is_complete, positions, .ctx)]
  }
  as_subscripts(positions, length(keys[[1]]), .ctx)
}

# R ranks the distinct values of text, in the locale's order. NULL if the key is of no use.
ordering_key <- function(key, method, .ctx) {
  if (is_real(key)) {
    flatten(key, .ctx)
  } else if (is_coded(key)) {
    cpp_codes(key)
  } else if (is.character(key) && !is_resident(key) && method != "radix") {
    found <- distinct_of(key, .ctx)
    cpp_take(collated_ranks(found$values), found$places, .ctx)
  }
}

# xtfrm() of distinct values. To sort text by the locale's rules takes R a hundred times as long as
# to check an order, and identifiers mostly sort as their bytes do.
collated_ranks <- function(values) {
  if (is.character(values) && !is.object(values)) {
    guess <- order(enc2utf8(values), method = "radix", na.last = NA)
    if (!is.unsorted(values[guess], strictly = TRUE)) {
      return(replace(rep(NA_integer_, length(values)), guess, seq_along(guess)))
    }
  }
  as.vector(xtfrm(values))
}

can_order <- function(keys, na.last, decreasing, method) {
  directions <- if (method == "shell") 1 else c(1, length(keys))
  are_real(keys) && are_all_same(vapply(keys, length, 0)) &&
    (is_flag(na.last) || identical(na.last, NA)) &&
    length(decreasing) %in% directions && all(vapply(decreasing, is_flag, NA))
}

declare(
  "order",
  topic = "Order and search", version = device_order, batch = batch_order,
  needs = "keys of one length that are real numbers, factors, dates or text in the locale's order"
)
