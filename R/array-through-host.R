# Giving R's answer, by way of the host, for a call that has no device version.

# Like list(...), but keeps the gaps of x[, 1].
arguments <- function(...) {
  if (...length() < 3 && !missing(..1) && (...length() < 2 || !missing(..2))) {
    return(list(...))
  }
  values <- vector("list", ...length())
  for (k in seq_along(values)) {
    # Subscripts come through here, and eval() is slow.
    is_gap <- switch(min(k, 3),
      missing(..1),
      missing(..2),
      eval(call("missing", as.name(paste0("..", k))))
    )
    values[k] <- if (is_gap) list(substitute()) else list(...elt(k))
  }
  names(values) <- ...names()
  values
}

# A group method's own name stands in its call.
name_call <- function(call, generic) {
  call[[1]] <- as.name(generic)
  call
}

# Raises the errors and warnings of `expr` as gpuvec's, from the user's `call`.
as_if_called <- function(.ctx, expr) {
  withCallingHandlers(
    expr,
    # No condition has this class. It tells the bridge that these are not the user's handlers.
    gpuvec_relay = identity,
    simpleWarning = function(condition) {
      if (!inherits(condition, "gpuvec_warning")) {
        warn(conditionMessage(condition), .ctx)
        invokeRestart("muffleWarning")
      }
    },
    error = function(condition) {
      if (!inherits(condition, "gpuvec_error") && !is_time_limit(condition)) {
        # A handler for the class of the user's own condition must still find it.
        also <- setdiff(class(condition), c("simpleError", "error", "condition"))
        fields <- unclass(condition)[setdiff(names(condition), c("message", "call"))]
        abort("bad_argument", conditionMessage(condition), .ctx, fields, also)
      }
    }
  )
}

# `explain` makes the reason for gpu_profile().
pull <- function(x, .ctx, explain = function(call) reason_for_pull(.ctx, list(x))) {
  if (inherits(x, "qr") && holds_resident(x)) {
    return(map_items(x, pull, .ctx, explain))
  }
  if (!is_resident(x)) {
    return(x)
  }
  if (is_sparse(x)) {
    record_fallback(sparse_values(x, .ctx), .ctx, "down", sys.nframe(), explain)
    return(to_matrix_package(x, .ctx))
  }
  cpp_require_not_freed(x, .ctx)
  record_fallback(x, .ctx, "down", sys.nframe(), explain)
  cpp_as_host(x, .ctx)
}

pull_within <- function(x, .ctx) {
  is_list <- typeof(x) == "list" && !is_sparse(x) && holds_resident(x)
  if (is_list) map_items(x, pull_within, .ctx) else pull(x, .ctx)
}

# Anything but a plain vector of numbers stays on the host.
push <- function(x, single, .ctx) {
  if (is.object(x) || !is_numbers(x)) {
    return(x)
  }
  with_attributes_of(cpp_as_gpu(x, if (single) "single", .ctx), x)
}

# Gives the new array `result` those that say nothing of the shape or the precision.
with_attributes_of <- function(result, source) {
  .Call(`_gpuvec_cpp_with_attributes_of`, result, source)
}

# `generic` is a function's name, or an expression for it. `rest` is as for call_with().
call_on_host <- function(generic, values, .ctx, rest = NULL) {
  if (is.character(generic)) generic <- as.name(generic)
  plain <- values
  explain <- function(call) reason_for_pull(.ctx, values)
  withCallingHandlers(
    for (k in which(!cpp_gaps(values))) plain[k] <- list(pull(values[[k]], .ctx, explain)),
    gpuvec_relay = identity,
    gpuvec_out_of_memory = function(condition) require_usable_types(generic, values, .ctx, rest)
  )
  as_if_called(.ctx, call_with(generic, plain, rest))
}

# Where the arrays do not fit in the host, a bad argument is still the better thing to report. R
# sees one element of each, so only its objections to a type or a name count.
require_usable_types <- function(generic, values, .ctx, rest) {
  for (k in which(!cpp_gaps(values))) {
    if (is_gpu(values[[k]])) values[[k]] <- vector(typeof(values[[k]]), 1)
  }
  error <- tryCatch(suppressWarnings(call_with(generic, values, rest)), error = identity)
  objections <- "non-numeric|invalid 'type'|invalid subscript type|unused argument|should be one of"
  if (inherits(error, "error") && grepl(objections, conditionMessage(error), ignore.case = TRUE)) {
    abort("bad_argument", conditionMessage(error), .ctx)
  }
}

# `data` are the arguments whose values, and so whose precision, reach the result.
through_host <- function(generic, values, .ctx, data = values) {
  push(call_on_host(generic, values, .ctx), cpp_stays_single(data), .ctx)
}

# Like through_host(), for results that may be decompositions, or matrices of the Matrix package.
result_from_host <- function(generic, values, .ctx, rest = NULL) {
  data <- lapply(values[!cpp_gaps(values)], function(x) {
    if (is_sparse(x)) sparse_values(x, .ctx) else if (inherits(x, "qr")) x$qr else x
  })
  single <- cpp_stays_single(data)
  result <- call_on_host(generic, values, .ctx, rest)
  if (!is.list(result)) {
    return(push(from_matrix_package(result, .ctx, if (single) "single"), single, .ctx))
  }
  for (part in intersect(names(result), c("d", "u", "v", "values", "vectors", "qr", "qraux"))) {
    result[part] <- list(push(result[[part]], single, .ctx))
  }
  result
}

# The function that gives R's answer for these values: Matrix has its own for its matrices.
for_host <- function(name, package, values) {
  is_of_matrix <- function(x) is_sparse(x) || inherits(x, c("Matrix", "MatrixFactorization"))
  needs_matrix <- any(vapply(values, is_of_matrix, NA)) &&
    requireNamespace("Matrix", quietly = TRUE) && name %in% getNamespaceExports("Matrix")
  qualified(if (needs_matrix) "Matrix" else package, name)
}

qualified <- function(package, name) {
  call("::", as.name(package), as.name(name))
}
