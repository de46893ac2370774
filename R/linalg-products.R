# %*%, crossprod() and tcrossprod(). A NULL result leaves the call to the host.

# Which operands each takes as their transposes.
product_turns <- list("%*%" = c(0L, 0L), crossprod = c(1L, 0L), tcrossprod = c(0L, 1L))

# The products that loops repeat have no labels, and take the shortest way.
plain_product <- function(generic, x, y, .ctx) {
  if (!inherits(x, "gpu_sparse")) {
    .Call(`_gpuvec_cpp_shortcut`, generic, x, NULL, y)
  } else if (generic == "%*%" && is.null(.subset2(x, "dimnames"))) {
    transposed <- .subset2(x, "transposed")
    .Call(`_gpuvec_cpp_plain_sparse_product`, .subset2(x, "data"), transposed, y, .ctx)
  }
}

multiply <- function(generic, x, y, .ctx) {
  if (isS4(x)) x <- from_matrix_package(x, .ctx)
  if (isS4(y)) y <- from_matrix_package(y, .ctx)
  if (is_sparse(x) || is_sparse(y)) {
    return(multiply_sparse(generic, x, y, .ctx))
  }
  is_alone <- is.null(y) && generic != "%*%"
  if (is_numbers(x) && (is_alone || is_numbers(y))) {
    shape <- product_shape(generic, x, y, .ctx)
    dim <- shape[[1]]
    extents <- c(dim[1], length(x) / max(dim[1], 1), dim[2])
    .Call(`_gpuvec_cpp_multiply`, x, y, extents, product_turns[[generic]], shape, .ctx)
  }
}

product_shape <- function(generic, x, y, .ctx) {
  shape <- common_product_shape(generic, x, if (is.null(y)) x else y)
  if (is.null(shape)) {
    shape <- product_shape_from_r(generic, c(list(x), if (!is.null(y)) list(y)), .ctx)
  }
  shape
}

# For matrices, rows and columns that conform; otherwise NULL.
common_product_shape <- function(generic, x, y) {
  is_row <- all(is.null(dim(x)), generic == "%*%", length(dim(y)) == 2)
  left <- if (is_row) c(1L, length(x)) else dim(x)
  right <- if (is.null(dim(y)) && generic != "tcrossprod") c(length(y), 1L) else dim(y)
  axes <- c(1L, 2L) + product_turns[[generic]] * c(1L, -1L)
  if (all(lengths(list(left, right)) == 2) && left[3 - axes[1]] == right[3 - axes[2]]) {
    dim <- c(left[axes[1]], right[axes[2]])
    if (is.null(axis_labels(x)) && is.null(axis_labels(y))) {
      return(new_shape(dim))
    }
    labels <- c(labels_along(x, axes[1]), labels_along(y, axes[2]))
    if (any(lengths(labels) > 0)) new_shape(dim, labels)
  }
}

labels_along <- function(x, axis) {
  labels <- axis_labels(x)
  if (is.null(labels)) list(NULL) else labels[axis]
}

# R's rules for vectors have many cases, but ask only which extents are 0, 1 or equal. So R applies
# them to tiny models, whose labels say which operand and axis they stand for.
product_shape_from_r <- function(generic, operands, .ctx) {
  extents <- lapply(operands, function(x) if (length(dim(x)) %in% 1:2) dim(x) else length(x))
  known <- unique(c(0, 1, unlist(extents)))
  models <- lapply(seq_along(operands), function(side) {
    product_model(operands[[side]], match(extents[[side]], known) - 1, side)
  })
  product <- tryCatch(
    do.call(get(generic, baseenv()), models),
    error = function(condition) abort("non_conformable", conditionMessage(condition), .ctx)
  )
  dim <- known[dim(product) + 1]
  if (any(dim > .Machine$integer.max)) {
    abort("bad_argument", "A product can have at most 2^31 - 1 rows or columns.", .ctx)
  }
  labels <- lapply(dimnames(product), function(tags) {
    tag <- as.integer(tags[1])
    if (!is.null(tags)) dimnames(operands[[tag %/% 10]])[[tag %% 10]]
  })
  new_shape(as.integer(dim), if (length(labels) > 0) labels)
}

product_model <- function(x, extents, side) {
  if (!length(dim(x)) %in% 1:2) {
    return(numeric(extents))
  }
  tags <- axis_labels(x)
  for (axis in which(lengths(tags) > 0)) tags[[axis]] <- rep(10 * side + axis, extents[axis])
  array(0, extents, tags)
}

# A back end takes the sparse matrix on the left, so x %*% s is the transpose of t(s) %*% t(x).
multiply_sparse <- function(generic, x, y, .ctx) {
  on_right <- is_sparse(y)
  sparse <- if (on_right) y else x
  dense <- if (on_right) x else y
  if (is_numbers(dense)) {
    shape <- product_shape(generic, x, y, .ctx)
    turns <- product_turns[[generic]] == 1
    if (on_right) turns <- !rev(turns)
    .Call(
      `_gpuvec_cpp_multiply_sparse`, sparse$data, turns[1] != sparse$transposed, dense, turns[2],
      shape[[1]][2 - on_right], on_right, shape, .ctx
    )
  }
}
