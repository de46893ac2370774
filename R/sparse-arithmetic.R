# Element-wise work on a gpu_sparse. What would fill in its zeros goes through Matrix.

# The `rows` and `columns`, from one, and the `values` of the stored elements, in the stored order.
sparse_entries <- function(x, .ctx) {
  record <- cpp_sparse_record(x$data, .ctx)
  inner <- as_operand(record$indices, .ctx) + 1
  outer <- cpp_count_reached(cpp_positions(length(inner), .ctx), record$starts, .ctx)
  sides <- if (x$transposed) list(outer, inner) else list(inner, outer)
  list(rows = sides[[1]], columns = sides[[2]], values = as_operand(record$values, .ctx))
}

# The data of a matrix from the `sizes` of its columns, and the `rows` and `values` of those.
sparse_data <- function(dim, sizes, rows, values, .ctx) {
  starts <- in_memory(as_type(c(gpu_fill(0, 1), cumsum(sizes + 0)), "integer", .ctx))
  indices <- in_memory(as_type(rows - 1, "integer", .ctx))
  cpp_new_sparse(as.integer(dim), starts, indices, in_memory(values), .ctx)
}

operate_on_sparse <- function(generic, operands, .ctx) {
  f <- get(generic, baseenv())
  result <- if (!generic %in% c("+", "-", "*", "/", "^", "%%", "%/%")) {
    NULL
  } else if (length(operands) == 1) {
    with_sparse_values(operands[[1]], f, .ctx)
  } else if (!is_sparse(operands[[1]])) {
    beside_dense(operands[[2]], operands[[1]], function(own, other) f(other, own), .ctx)
  } else if (!is_sparse(operands[[2]])) {
    beside_dense(operands[[1]], operands[[2]], f, .ctx)
  } else if (generic %in% c("+", "-", "*")) {
    beside_sparse(operands[[1]], operands[[2]], generic, .ctx)
  }
  if (is.null(result)) result_from_host(generic, operands, .ctx) else result
}

# f(x, other), for one number, one for each row, or a matrix. NULL unless that keeps the zeros.
beside_dense <- function(x, other, f, .ctx) {
  fits <- if (is.null(dim(other))) {
    length(other) %in% c(1, nrow(x))
  } else {
    identical(dim(other), dim(x)) && is.null(axis_labels(other))
  }
  if (!is_real(other) || !fits || length(x) == 0) {
    return(NULL)
  }
  other <- if (length(other) == 1) as.double(other[[1]]) else flatten(other, .ctx)
  if (!isTRUE(all(f(0, other) == 0 & is.finite(other)))) {
    return(NULL)
  }
  if (length(other) > 1) {
    entries <- sparse_entries(x, .ctx)
    places <- entries$rows + if (length(other) > nrow(x)) (entries$columns - 1) * nrow(x) else 0
    other <- cpp_take(other, places, .ctx)
  }
  with_sparse_values(x, function(values) in_memory(f(values, other)), .ctx)
}

# Matrix has its own rules for labels that disagree, and for a zero times what is not finite.
beside_sparse <- function(x, y, generic, .ctx) {
  labels <- unique(Filter(Negate(is.null), list(dimnames(x), dimnames(y))))
  sides <- lapply(list(x, y), sparse_entries, .ctx)
  sizes <- vapply(sides, function(side) length(side$values), 0)
  is_finite <- function(side) is_all_finite(side$values)
  if (!all(identical(dim(x), dim(y)), length(labels) <= 1, sizes > 0, sum(sizes) < 2^31) ||
    (generic == "*" && !all(vapply(sides, is_finite, NA)))) {
    return(NULL)
  }
  if (generic == "-") sides[[2]]$values <- -sides[[2]]$values
  both <- Map(c, sides[[1]], sides[[2]])
  order <- cpp_order_by(list(both$columns, both$rows), rev(dim(x)), TRUE, .ctx)
  both <- lapply(both, function(part) in_memory(cpp_take(part, order, .ctx)))
  data <- merged_neighbours(both, dim(x), generic == "*", .ctx)
  new_sparse(data, dim(x), if (length(labels) > 0) labels[[1]])
}

# The data for sorted entries, of which at most two have one place: their sum, or else their
# product and no entry that is alone.
merged_neighbours <- function(entries, dim, multiplies, .ctx) {
  is_like_next <- function(part) replace_missing(part == shifted(part, 1), FALSE, .ctx)
  has_twin <- in_memory(is_like_next(entries$rows) & is_like_next(entries$columns))
  own <- entries$values
  if (multiplies) {
    is_kept <- has_twin
    values <- own * shifted(own, 1)
  } else {
    is_kept <- !replace_missing(shifted(has_twin, -1), FALSE, .ctx)
    values <- choose_by(has_twin, own + shifted(own, 1), own, .ctx)
  }
  sizes <- cpp_tally(as_type(entries$columns[is_kept], "integer", .ctx), dim[2], .ctx)
  sparse_data(dim, sizes, entries$rows[is_kept], values[is_kept], .ctx)
}

#' @export
Math.gpu_sparse <- function(x, ...) {
  generic <- .Generic # nolint: object_usage_linter.
  .ctx <- name_call(sys.call(), generic)
  f <- get(generic, baseenv())
  if (generic %in% zero_keeping && all(lengths(list(...)) == 1) && !anyNA(as_host(list(...)))) {
    as_if_called(.ctx, with_sparse_values(x, function(values) in_memory(f(values, ...)), .ctx))
  } else {
    result_from_host(generic, list(x, ...), .ctx)
  }
}

zero_keeping <- c(
  "abs", "asin", "asinh", "atan", "atanh", "ceiling", "expm1", "floor", "log1p", "round", "sign",
  "signif", "sin", "sinh", "sinpi", "sqrt", "tan", "tanh", "tanpi", "trunc"
)

# Each element counts, but one zero does for all that are not stored.
#' @export
Summary.gpu_sparse <- function(..., na.rm = FALSE) {
  generic <- .Generic # nolint: object_usage_linter.
  .ctx <- name_call(sys.call(), generic)
  values <- lapply(list(...), function(x) {
    own <- if (is_sparse(x)) sparse_values(x, .ctx)
    if (is.null(own)) x else if (length(own) < length(x)) c(as_operand(own, .ctx), 0) else own
  })
  summarise_arguments(generic, values, na.rm, .ctx)
}

#' @export
mean.gpu_sparse <- function(x, ...) {
  if (...length() > 0) {
    return(call_on_host(quote(Matrix::mean), list(x, ...), sys.call()))
  }
  sum(x) / length(x)
}
