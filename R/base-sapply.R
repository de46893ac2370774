# sapply(), mapply(), replicate(), simplify2array(), vapply() and unlist(), which gather results.
#
# The first four are R's own code, under a mask in which only unlist() and array() keep resident
# results on the device.

joiners <- c("array", "sapply", "simplify2array", "unlist")

declare(
  c("mapply", "replicate", "simplify2array"),
  topic = "Joining results", joins = TRUE,
  iterates = switch(name, mapply = mapply_task(name), replicate = replicate_task)
)

# The version of a function that calls its `argument` on each element of `data`. A wrapper would
# only cost time if those are many, and plain, and there is no other argument.
spare_wrapper <- function(data, argument) {
  function(..., .ctx) {
    roles <- match(...names(), c(data, argument, "accumulate", "simplify", "USE.NAMES"))
    is_alone <- ...length() == length(roles) && isTRUE(sum(roles <= 2) == 2)
    values <- if (is_alone) .ctx$wrapper[[data]]
    if (length(values) > 100 && !holds_resident(values)) {
      f <- .ctx$wrapper[[argument]]
      record <- if (is.function(f)) records[[c(attr(f, "gpuvec_name"), "?")[1]]]
      if (!is.null(record) && !changes_meaning(record)) assign(argument, unmasked(f), .ctx$wrapper)
    }
    NULL
  }
}

declare(
  "sapply",
  topic = "Joining results", joins = TRUE, version = spare_wrapper("X", "FUN"), data = character(),
  when = "always", otherwise = "R", placed = lend_wrapper("FUN"), iterates = sapply_task(name)
)
declare(
  "lapply",
  version = spare_wrapper("X", "FUN"), data = character(), when = "always", otherwise = "R",
  placed = lend_wrapper("FUN"), iterates = sapply_task(name)
)
declare(
  "Reduce",
  version = spare_wrapper("x", "f"), data = character(), when = "always", otherwise = "R",
  placed = lend_wrapper("f")
)

joining_mask <- function(is_placing = FALSE) {
  calls <- lapply(joiners, function(name) call(name))
  fill_mask(new.env(parent = .BaseNamespaceEnv), calls, "joining", is_placing = is_placing)$mask
}

# Plain results stay plain, however long.
reach_joiners <- function(value, name, state) {
  if (isTRUE(state$is_placing)) {
    placing_wrapper(value, records[[name]])
  } else if (name == "array") {
    new_wrapper(value, records$array, "resident")
  } else {
    reach_function(value)
  }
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
  compiled <- compiled_result(.ctx)
  if (!is.null(compiled)) {
    return(compiled)
  }
  FUN <- function_named(.ctx$wrapper$FUN, .ctx)
  if (is.null(FUN) || !is_numbers(FUN.VALUE)) {
    return(NULL)
  }
  if (!is.vector(X) || is.object(X)) X <- as.list(X)
  results <- fitting_results(X = X, FUN = FUN, FUN.VALUE = FUN.VALUE, ...)
  list2env(list(X = results, FUN = function(x, ...) x), .ctx$wrapper)
  if (holds_resident(results)) vapplied_result(results, FUN.VALUE, USE.NAMES, .ctx)
}

# The results up to the first that does not fit.
fitting_results <- function(X, FUN, FUN.VALUE, ...) {
  results <- stats::setNames(vector("list", length(X)), labels_for_results(X))
  fits <- template_test(FUN.VALUE)
  size <- length(FUN.VALUE)
  type <- typeof(FUN.VALUE)
  for (i in seq_along(X)) {
    result <- forceAndCall(1, FUN, X[[i]], ...)
    if (!is.null(result)) results[[i]] <- result
    if (length(result) != size || (typeof(result) != type && !fits(result))) break
  }
  results
}
# nolint end

declare(
  "vapply",
  topic = "Joining results", version = device_vapply, data = "FUN.VALUE", when = "always",
  otherwise = "R", iterates = vapply_task
)

labels_for_results <- function(x) {
  if (is.character(x) && is.null(names(x))) x else names(x)
}

template_test <- function(template) {
  size <- length(template)
  types <- number_types[seq_len(match(typeof(template), number_types))]
  function(x) length(x) == size && any(typeof(x) == types)
}

number_types <- c("logical", "integer", "double", "complex")

vapplied_result <- function(results, template, is_named, .ctx) {
  fits <- can_join(results) && all(vapply(results, template_test(template), NA))
  if (!fits || !is.null(dim(template))) {
    return(as_if_called(.ctx, vapply(results, identity, template, USE.NAMES = is_named)))
  }
  joined <- concatenate(c(list(vector(typeof(template))), results), FALSE, .ctx)
  labels <- if (is_named) names(results)
  if (length(template) == 1) {
    return(stats::setNames(joined, labels))
  }
  rows <- if (is_named) names(if (is.null(names(template))) results[[1]] else template)
  shape <- new_shape(c(length(template), length(results)), labels_if_any(rows, labels))
  reshape_to(joined, shape, .ctx)
}
