#' Move data to and from the device
#'
#' `as_gpu()` makes a [gpu_array], and `as_host()` gives the plain R object back.
#'
#' @param x For `as_gpu()`, a double, integer, logical or complex vector, matrix or array; its
#'   names and dimensions are kept. A data frame whose columns are all numeric becomes a matrix
#'   ([as_gpu_frame()] keeps it a data frame), a time series its values, and a sparse Matrix a
#'   [gpu_sparse]. For `as_host()` and `is_gpu()`, any object.
#' @param precision `"double"`, `"single"`, or `NULL` to keep an array's own; plain data are
#'   double. Integers and logicals are always exact, and count as double.
#' @return `as_gpu()`: a `gpu_array` or a `gpu_sparse`.
#'
#'   `as_host()`: `x` with each `gpu_array` in it, or in the lists within it, as a plain vector.
#'   A `gpu_sparse` becomes a `dgCMatrix`, and anything else is unchanged.
#'
#'   `is_gpu()`: whether `x` has either class, wherever its data lie now.
#'
#'   `gpu_precision()`: `"double"` or `"single"`.
#' @section Single precision:
#' Single precision halves memory and transfers. An operation stays in it if the other operand is
#' single, integer, logical or a plain R scalar; any other double makes the result double. `NA`
#' survives a round trip, but arithmetic may turn it into `NaN`; `is.na()` is true of both. Sums
#' and means are accumulated in double precision.
#' @export
#' @examples
#' x <- as_gpu(c(a = 1, b = NA, c = 3))
#' is_gpu(x)
#' as_host(list(twice = 2 * x))
#'
#' gpu_precision(as_gpu(x, "single") + 1)
as_gpu <- function(x, precision = NULL) {
  if (missing(x)) abort_missing("x", sys.call())
  .ctx <- sys.call()
  if (is.object(x) && !is_gpu(x)) x <- values_of_object(x, precision, .ctx)
  if (!is_sparse(x)) {
    cpp_as_gpu(x, precision, .ctx)
  } else if (is.null(precision) || identical(precision, gpu_precision(x))) {
    x
  } else {
    with_sparse_values(x, function(values) cpp_as_gpu(values, precision, .ctx), .ctx)
  }
}

# Anything that this does not convert is refused by the bridge.
values_of_object <- function(x, precision, .ctx) {
  if (isS4(x)) {
    return(from_matrix_package(x, .ctx, precision))
  }
  if (inherits(x, "ts")) {
    return(unclass(x))
  }
  if (is.data.frame(x)) matrix_of_columns(as_host(x), .ctx) else x
}

matrix_of_columns <- function(frame, .ctx) {
  for (k in seq_along(frame)) {
    column <- frame[[k]]
    if (!is.numeric(column) && !is.logical(column) && !is.complex(column)) {
      abort_argument(paste0("x$", names(frame)[k]), column, "a numeric column", .ctx)
    }
  }
  as.matrix(frame)
}

#' @rdname as_gpu
#' @export
as_host <- function(x) {
  if (typeof(x) != "list") {
    return(cpp_as_host(x, sys.call()))
  }
  if (is_sparse(x)) {
    return(to_matrix_package(x, sys.call()))
  }
  if (holds_resident(x) || cpp_holdings(x)$has_handles) map_items(x, as_host) else x
}

map_items <- function(x, f, ...) {
  # Unclassed, so that no method of the list's own class runs.
  items <- unclass(x)
  items[] <- lapply(items, f, ...)
  oldClass(items) <- oldClass(x)
  items
}

# Whether `x`, or anything in the lists within it, is resident.
holds_resident <- function(x) {
  .Call(`_gpuvec_cpp_holds`, x, TRUE, FALSE)
}

# Whether `x` has either class or is a handle, and so whether its values may be on the device.
is_resident <- function(x) {
  .Call(`_gpuvec_cpp_is_resident`, x)
}

#' @rdname as_gpu
#' @export
is_gpu <- function(x) {
  inherits(x, c("gpu_array", "gpu_sparse"))
}

#' @rdname as_gpu
#' @export
gpu_precision <- function(x) {
  if (is_sparse(x)) x <- sparse_values(x, sys.call())
  if (!is_numbers(x)) abort_argument("x", x, "a gpu_array", sys.call())
  cpp_require_not_freed(x, sys.call())
  if (cpp_is_single(x)) "single" else "double"
}

#' Compute or release an array now
#'
#' Arrays are computed when a value is needed, and released by R's garbage collector. These two
#' functions do each at once.
#'
#' `gpu_eval()` computes and stores `x`, and waits for the device. Use it to time work, and to
#' keep a value that several expressions will read.
#'
#' `gpu_free()` lets go of `x`. Using it is then an error, as is using another name for the same
#' object, or a copy that `unclass()`, `structure()` or `attr<-` may have made of it. Results
#' already derived from it stay valid, even where they have the same values, as `x[]` does. Its
#' memory returns when none of them needs it.
#'
#' @param x A [gpu_array] or a [gpu_sparse]. `gpu_eval()` also goes through lists, and ignores
#'   other objects. `gpu_free()` also destroys a C++ object of yours; see [gpu_source()].
#' @return `gpu_eval()` returns `x`, and `gpu_free()` returns `NULL`, both invisibly.
#' @export
#' @examples
#' x <- gpu_eval(gpu_runif(1e5))
#' y <- x + 1
#' gpu_free(x)
#' mean(y)
#' try(mean(x))
gpu_eval <- function(x) {
  if (is.list(x)) {
    lapply(if (is_sparse(x)) cpp_sparse_record(x$data, sys.call()) else unclass(x), gpu_eval)
  } else {
    .Call(`_gpuvec_cpp_eval`, x)
  }
  invisible(x)
}

# gpu_eval() for gpuvec's own steps, which need not wait.
in_memory <- function(x) {
  .Call(`_gpuvec_cpp_stored`, x, NULL)
}

#' @rdname gpu_eval
#' @export
gpu_free <- function(x) {
  if (is_sparse(x)) {
    cpp_free_sparse(x$data)
  } else if (is_resident(x)) {
    cpp_free(x)
  } else if (!cpp_free_object(x)) {
    abort_argument("x", x, "a gpu_array", sys.call())
  }
  invisible()
}

# as_gpu() makes a matrix of a data frame, so this is a likely slip.
#' @export
`$.gpu_array` <- function(x, name) {
  hint <- if (name %in% colnames(x)) {
    sprintf('. This gpu_array is a matrix, as as_gpu() makes of a data frame: use [, "%s"].', name)
  }
  message <- tryCatch((0)$name, error = conditionMessage)
  abort("bad_argument", paste0(message, hint), sys.call())
}
