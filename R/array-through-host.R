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
as_if_called <- function(call, expr) {
  withCallingHandlers(
    expr,
    simpleWarning = function(condition) {
      warn(conditionMessage(condition), call)
      invokeRestart("muffleWarning")
    },
    error = function(condition) {
      if (!inherits(condition, "gpuvec_error")) {
        # A handler for the class of the user's own condition must still find it.
        also <- setdiff(class(condition), c("simpleError", "error", "condition"))
        fields <- unclass(condition)[setdiff(names(condition), c("message", "call"))]
        abort("bad_argument", conditionMessage(condition), call, fields, also)
      }
    }
  )
}

pull <- function(x, call) {
  if (!is_resident(x)) {
    return(x)
  }
  if (is_sparse(x)) {
    record_fallback(sparse_values(x, call), call, "down", sys.nframe())
    return(to_matrix_package(x, call))
  }
  if (is.list(x)) {
    x[] <- lapply(x, pull, call)
    return(x)
  }
  cpp_require_not_freed(x, call)
  record_fallback(x, call, "down", sys.nframe())
  cpp_as_host(x, call)
}

pull_within <- function(x, call) {
  if (typeof(x) != "list" || is_sparse(x)) pull(x, call) else map_items(x, pull_within, call)
}

# Anything but a plain vector of numbers stays on the host.
push <- function(x, single, call) {
  if (is.object(x) || !is_numbers(x)) {
    return(x)
  }
  with_attributes_of(cpp_as_gpu(x, if (single) "single", call), x)
}

# Those that say nothing of the shape or the precision.
with_attributes_of <- function(result, source) {
  others <- setdiff(names(attributes(source)), c("names", "dim", "dimnames", "gpu_precision"))
  for (name in others) {
    if (!identical(attr(result, name), attr(source, name))) attr(result, name) <- attr(source, name)
  }
  result
}

# `generic` is a function's name, or an expression for it.
call_on_host <- function(generic, values, call) {
  if (is.character(generic)) generic <- as.name(generic)
  # The call refers to its values, so that no error or traceback has to print them.
  references <- values
  for (k in which(!cpp_gaps(values))) {
    values[k] <- list(pull(values[[k]], call))
    references[[k]] <- as.call(list(quote(`[[`), quote(values), k))
  }
  frame <- environment()
  as_if_called(call, eval(as.call(c(generic, references)), frame))
}

# As for operators: single precision survives all but other arrays of doubles.
stays_single <- function(values) {
  floats <- Filter(function(x) is.double(x) || is.complex(x), values)
  single <- vapply(floats, cpp_is_single, NA)
  any(single) && all(single | vapply(floats, is_plain_scalar, NA))
}

# `data` are the arguments whose values, and so whose precision, reach the result.
through_host <- function(generic, values, call, data = values) {
  push(call_on_host(generic, values, call), stays_single(data), call)
}

# Like through_host(), for results that may be decompositions, or matrices of the Matrix package.
result_from_host <- function(generic, values, call) {
  data <- lapply(values[!cpp_gaps(values)], function(x) {
    if (is_sparse(x)) sparse_values(x, call) else if (is.list(x) && is_resident(x)) x$qr else x
  })
  single <- stays_single(data)
  result <- call_on_host(generic, values, call)
  if (!is.list(result)) {
    return(push(from_matrix_package(result, call, if (single) "single"), single, call))
  }
  for (part in intersect(names(result), c("d", "u", "v", "values", "vectors", "qr", "qraux"))) {
    result[part] <- list(push(result[[part]], single, call))
  }
  result
}

# The function that gives R's answer for these values: Matrix has its own for its matrices.
for_host <- function(name, package, values) {
  is_of_matrix <- function(x) is_sparse(x) || inherits(x, c("Matrix", "MatrixFactorization"))
  needs_matrix <- any(vapply(values, is_of_matrix, NA)) &&
    requireNamespace("Matrix", quietly = TRUE) && name %in% getNamespaceExports("Matrix")
  call("::", as.name(if (needs_matrix) "Matrix" else package), as.name(name))
}
