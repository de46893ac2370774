# sapply(), mapply(), replicate(), simplify2array(), vapply() and unlist(), which gather results.
#
# The first four are R's own code, under a mask in which only unlist() and array() keep resident
# results on the device.

joiners <- c("array", "sapply", "simplify2array", "unlist")

declare(
  c("mapply", "replicate", "sapply", "simplify2array"),
  topic = "Joining results", joins = TRUE
)

joining_mask <- function() {
  fill_mask(new.env(parent = .BaseNamespaceEnv), lapply(joiners, function(name) call(name)), "joining")$mask
}

# Plain results stay plain, however long.
reach_joiners <- function(value, name, state) {
  if (name == "array") new_wrapper(value, records$array, "resident") else reach_function(value)
}

can_join_resident <- function(x) {
  is.list(x) && !is.object(x) && holds_resident(x) && can_join(x)
}

device_unlist <- function(x, recursive = TRUE, use.names = TRUE, .ctx) {
  if (can_join_resident(x)) concatenate(x, !is_false(use.names), .ctx)
}

declare(
  "unlist",
  topic = "Joining results", version = device_unlist, data = "x", when = "within", otherwise = "R"
)

# R's vapply() would read a resident result on the host. So the function is called here, and R's own
# then joins plain results, or words the error for the one that did not fit.
# nolint start: object_name_linter. The arguments' names are R's.
device_vapply <- function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE, .ctx) {
  FUN <- function_named(FUN, .ctx)
  if (is.null(FUN) || !is_numbers(FUN.VALUE)) {
    return(NULL)
  }
  if (!is.vector(X) || is.object(X)) X <- as.list(X)
  results <- vector("list", length(X))
  names(results) <- if (is.character(X) && is.null(names(X))) X else names(X)
  size <- length(FUN.VALUE)
  type <- typeof(FUN.VALUE)
  fits <- TRUE
  for (i in seq_along(X)) {
    result <- forceAndCall(1, FUN, X[[i]], ...)
    results[i] <- list(result)
    fits <- length(result) == size && (typeof(result) == type || widens_to(result, type))
    if (!fits) break
  }
  if (fits && can_join_resident(results) && is.null(dim(FUN.VALUE))) {
    return(vapplied_result(results, FUN.VALUE, USE.NAMES, .ctx))
  }
  list2env(list(X = results, FUN = function(x, ...) x), .ctx$wrapper)
  if (holds_resident(results)) {
    as_if_called(.ctx, vapply(results, identity, FUN.VALUE, USE.NAMES = USE.NAMES))
  }
}
# nolint end

declare(
  "vapply",
  topic = "Joining results", version = device_vapply, data = "FUN.VALUE", when = "always",
  otherwise = "R"
)

widens_to <- function(x, type) {
  isTRUE(match(typeof(x), number_types) <= match(type, number_types))
}

number_types <- c("logical", "integer", "double", "complex")

vapplied_result <- function(results, template, is_named, .ctx) {
  joined <- concatenate(c(list(vector(typeof(template))), results), FALSE, .ctx)
  labels <- if (is_named) names(results)
  if (length(template) == 1) {
    return(stats::setNames(joined, labels))
  }
  rows <- if (is_named) names(if (is.null(names(template))) results[[1]] else template)
  shape <- new_shape(c(length(template), length(results)), labels_if_any(rows, labels))
  reshape_to(joined, shape, .ctx)
}
