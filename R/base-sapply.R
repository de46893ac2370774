# sapply() and its kin gather their results with unlist() and array(). Copies of them that find
# the versions of those two keep results on the device, and are otherwise R's own.

joining <- function(f) {
  if (is.null(the$joining)) {
    the$joining <- new.env(parent = .BaseNamespaceEnv)
    the$joining$unlist <- unlist_front(unlist, "unlist")
    the$joining$array <- usual_front(array, "array", device_array)
    the$joining$sapply <- joining(sapply)
    the$joining$simplify2array <- joining(simplify2array)
  }
  environment(f) <- the$joining
  f
}

joining_front <- function(f, name, version) {
  joining(f)
}

can_join_resident <- function(x) {
  is.list(x) && !is.object(x) && any_resident(x) && can_join(x)
}

unlist_front <- function(f, name, version) {
  build <- this_build
  function(x, recursive = TRUE, use.names = TRUE) {
    if (build != this_build) return(renewed(f, name))
    if (can_join_resident(x)) {
      concatenate(x, !is_false(use.names), quote(unlist(x)))
    } else {
      unlist(x, recursive, use.names)
    }
  }
}

# nolint start: object_name_linter. The arguments' names are R's.
vapply_front <- function(f, name, version) {
  build <- this_build
  function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
    if (build != this_build) return(renewed(f, name))
    FUN <- match.fun(FUN)
    results <- lapply(X = X, FUN = FUN, ...)
    if (is.character(X) && is.null(names(results))) names(results) <- X
    on_host <- function() vapply(results, identity, FUN.VALUE, USE.NAMES = USE.NAMES)
    if (!can_join_resident(results)) {
      return(on_host())
    }
    if (!all(vapply(results, fits_template, NA, FUN.VALUE))) {
      return(as_if_called(sys.call(), on_host()))
    }
    joined <- concatenate(c(list(vector(typeof(FUN.VALUE))), results), FALSE, sys.call())
    labels <- if (USE.NAMES) names(results)
    if (length(FUN.VALUE) == 1) {
      return(stats::setNames(joined, labels))
    }
    rows <- if (USE.NAMES) names(if (is.null(names(FUN.VALUE))) results[[1]] else FUN.VALUE)
    shape <- new_shape(c(length(FUN.VALUE), length(results)), labels_if_any(rows, labels))
    reshape_to(joined, shape, sys.call())
  }
}
# nolint end

fits_template <- function(x, template) {
  rank <- function(x) match(typeof(x), c("logical", "integer", "double", "complex"))
  length(x) == length(template) && is.null(dim(template)) && isTRUE(rank(x) <= rank(template))
}
