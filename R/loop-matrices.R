# Small matrices in compiled loops.

# The greatest order that one thread factorises.
most_order <- 64L

as_matrix_value <- function(x) {
  x <- as_numbers(x)
  if (length(x$extents) != 2) refuse("it needs a matrix")
  x
}

margin_labels <- function(x, axis) {
  if (identical(x$margins, unknown_labels)) unknown_labels else x$margins[[axis]]
}

# element(i, j) gives the register of one, by its positions.
new_matrix <- function(typing, rows, columns, element, ..., from = list()) {
  force(element)
  count <- size_register(rows)
  at <- function(k) {
    j <- op("over", k, count)
    element(op("minus", k, op("times", j, count)), j)
  }
  new_vector(
    typing, size_arithmetic("times", rows, columns), at, extents = list(rows, columns), ...,
    from = from
  )
}

cell_of <- function(x, i, j) {
  element_of(x, op("plus", i, op("times", j, size_register(x$extents[[1]]))))
}

# A vector is one column.
as_column_matrix <- function(x) {
  x <- as_numbers(x)
  if (!is.null(x$extents)) {
    return(as_matrix_value(x))
  }
  shape <- list(extents = list(size_of(x), known(1L)), margins = kept_margins(list(x$labels, NULL)))
  with_shape_of(if (is_scalar(x)) repeated(x, known(1L)) else x, shape)
}

loop_t <- function(x) {
  x <- as_column_matrix(x)
  margins <- if (identical(x$margins, unknown_labels)) x$margins else rev(x$margins)
  new_matrix(
    x, x$extents[[2]], x$extents[[1]], function(i, j) cell_of(x, j, i), margins = margins,
    is_cheap = isTRUE(x$is_cheap), from = list(x)
  )
}

loop_matrix <- function(data = known(NA), nrow, ncol, byrow = known(FALSE)) {
  x <- settled(without_shape(as_numbers(data)))
  if (missing(nrow) && missing(ncol)) {
    return(as_column_matrix(x))
  }
  rows <- if (missing(nrow)) other_extent(size_of(x), as_size(ncol)) else as_size(nrow)
  columns <- if (missing(ncol)) other_extent(size_of(x), rows) else as_size(ncol)
  size <- size_arithmetic("times", rows, columns)
  if (!is_scalar(x) && !sizes_agree(x$size, size)) {
    is_fitting <- function(extent) op("same", size_register(x$size), size_register(extent))
    require_that(op(
      "logical_or", is_fitting(size), op("logical_or", is_fitting(rows), is_fitting(columns))
    ))
    require_that(size_register(size))
  }
  x <- loop_rep_len(x, size)
  if (pinned_flag(byrow)) {
    loop_t(with_shape_of(x, list(extents = list(columns, rows))))
  } else {
    with_shape_of(x, list(extents = list(rows, columns)))
  }
}

other_extent <- function(size, extent) {
  require_that(size_register(extent))
  if (is_known(size) && is_known(extent)) {
    derive(function(size, extent) as.integer(ceiling(size / max(extent, 1))), size, extent)
  } else {
    varying_size(
      op(
        "over", op("plus", size_register(size), op("minus", size_register(extent), constant(1L))),
        size_register(extent)
      ), bound_of(size)
    )
  }
}

# cbind() takes names from its arguments' code, so it is a construct.
translate_bind <- function(by_rows) {
  force(by_rows)
  function(code, scope, is_used) {
    charge(1000)
    written <- as.list(code)[-1]
    if ("..." %in% as.character(written) || "deparse.level" %in% names(written)) {
      refuse("it passes dots, or an option")
    }
    labels <- if (is.null(names(written))) character(length(written)) else names(written)
    is_name <- !nzchar(labels) & vapply(written, is.name, NA)
    labels[is_name] <- as.character(written[is_name])
    values <- argument_values(list(), promises_in(code, scope))
    hoisted <- hoist(
      list(name = "cbind", value = known(if (by_rows) rbind else cbind), rule = list(apply = TRUE)),
      labelled_vectors(values, labels)
    )
    if (!is.null(hoisted)) {
      return(hoisted)
    }
    parts <- lapply(unname(values), as_arithmetic)
    if (by_rows) {
      loop_t(bound_columns(
        lapply(parts, function(x) if (is.null(x$extents)) x else loop_t(x)), labels
      ))
    } else {
      bound_columns(parts, labels)
    }
  }
}

labelled_vectors <- function(values, labels) {
  stats::setNames(values, ifelse(vapply(values, function(x) is.null(dim(x$value)), NA), labels, ""))
}

bound_columns <- function(parts, labels) {
  is_vector <- vapply(parts, function(x) is.null(x$extents), NA)
  is_spread <- vapply(parts, is_scalar, NA)
  heights <- lapply(parts[!is_spread], function(x) as_column_matrix(x)$extents[[1]])
  rows <- c(heights, list(known(1L)))[[1]]
  lapply(heights, require_same_size, rows)
  require_that(size_register(rows))
  is_labelled <- any(vapply(parts, function(x) !is.null(c(x$labels, x$margins)), NA))
  margins <- if (is_labelled || (any(nzchar(labels[is_vector])) && !all(is_vector))) {
    unknown_labels
  } else if (any(nzchar(labels[is_vector]))) {
    list(NULL, labels)
  }
  widths <- lapply(parts, function(x) if (is.null(x$extents)) known(1L) else x$extents[[2]])
  parts[is_spread] <- lapply(parts[is_spread], repeated, rows)
  columns <- Reduce(function(a, b) size_arithmetic("plus", a, b), widths)
  with_shape_of(
    end_to_end(parts, joined_typing(parts)), list(extents = list(rows, columns), margins = margins)
  )
}

# Its terms are added in order, in double precision, as the reference BLAS adds them.
matrix_product <- function(x, y) {
  x <- rereadable(as_arithmetic(x, double_type))
  y <- rereadable(as_arithmetic(y, double_type))
  require_same_size(x$extents[[2]], y$extents[[1]])
  element <- function(i, j) {
    total <- copy_of(constant(0))
    each_position(x$extents[[2]], function(k) {
      term <- op(
        "multiply", convert(cell_of(x, i, k), x$type, double_type),
        convert(cell_of(y, k, j), y$type, double_type)
      )
      move_to(total, op("add", total, term))
    })
    total
  }
  margins <- if (is.null(names(c(x$margins, y$margins)))) {
    kept_margins(list(margin_labels(x, 1), margin_labels(y, 2)))
  } else {
    unknown_labels
  }
  new_matrix(
    plain_type(double_type), x$extents[[1]], y$extents[[2]], element, margins = margins,
    from = list(x, y)
  )
}

# A vector is a row on the left and a column on the right. Where that does not fit, R decides.
loop_product <- function(x, y) {
  x <- as_numbers(x)
  y <- as_numbers(y)
  matrix_product(product_side(x, TRUE, y$extents[[1]]), product_side(y, FALSE, x$extents[[2]]))
}

# A vector turns the other way if the other side's `inner` extent is 1.
product_side <- function(x, is_left, inner) {
  if (!is.null(x$extents)) {
    return(as_matrix_value(x))
  }
  is_turned <- !is.null(inner) && is_unit_size(inner) && !is_unit_size(size_of(x))
  if (is_left != is_turned) loop_t(without_shape(x)) else as_column_matrix(without_shape(x))
}

plain_columns <- function(x) {
  x <- rereadable(as_numbers(x))
  as_column_matrix(if (is.null(x$extents)) without_shape(x) else x)
}

loop_crossprod <- function(x, y = x) {
  x <- plain_columns(x)
  matrix_product(loop_t(x), plain_columns(y))
}

loop_tcrossprod <- function(x, y = x) {
  x <- plain_columns(x)
  if (!missing(y) && !identical(is.null(as_numbers(y)$extents), is_one(x$extents[[2]]))) {
    refuse("it mixes a vector and a matrix")
  }
  matrix_product(x, loop_t(plain_columns(y)))
}

loop_outer <- function(X, Y, FUN = known("*")) { # nolint: object_name_linter.
  sides <- lapply(list(X, Y), function(x) rereadable(as_arithmetic(x)))
  if (!is.null(c(sides[[1]]$extents, sides[[2]]$extents))) refuse("outer() takes a matrix")
  spread_side <- function(k) {
    side <- new_matrix(
      sides[[k]], size_of(sides[[1]]), size_of(sides[[2]]),
      function(i, j) element_of(sides[[k]], c(i, j)[k]), from = sides[k], is_cheap = TRUE
    )
    without_shape(side)
  }
  result <- if (identical(FUN$value, "*")) {
    apply_named(
      "*", list(coercion_rule(max(sides[[1]]$type, double_type))(spread_side(1)), spread_side(2))
    )
  } else {
    f <- if (is.character(FUN$value)) known(baseenv()[[operator_in(FUN$value)]]) else FUN
    as_numbers(call_value(callee_for(f), spread_side(1), spread_side(2)))
  }
  require_same_size(size_of(result), spread_side(1)$size)
  with_shape_of(
    loop_rep_len(result, size_of(result)),
    list(extents = lapply(sides, size_of), margins = kept_margins(lapply(sides, `[[`, "labels")))
  )
}

operator_in <- function(text) {
  if (!isTRUE(text %in% binary_operators)) refuse("a function is given by its name as text")
  text
}

loop_diag <- function(x, nrow) {
  x <- settled(as_arithmetic(x))
  if (!is.null(x$extents)) {
    x <- as_matrix_value(x)
    labels <- diagonal_labels(margin_labels(x, 1), margin_labels(x, 2))
    return(new_vector(
      x, size_arithmetic("least", x$extents[[1]], x$extents[[2]]), function(k) cell_of(x, k, k),
      labels = labels, from = list(x)
    ))
  }
  if (missing(nrow) && is_scalar(x)) {
    return(loop_diag(known(1), x))
  }
  if (missing(nrow)) require_that(op("differ", size_register(x$size), constant(1L)))
  order <- if (missing(nrow)) x$size else as_size(nrow)
  values <- filling(rereadable(x), order)
  zero <- convert(constant(0L), integer_type, x$type)
  new_matrix(
    x, order, order, function(i, j) op("select", op("same", i, j), element_of(values, i), zero),
    margins = varying_labels(x), from = list(values)
  )
}

# R keeps those that the rows and the columns share.
diagonal_labels <- function(rows, columns) {
  if (is.list(rows) || is.list(columns)) {
    return(if (!is.null(rows) && !is.null(columns)) unknown_labels)
  }
  shared <- seq_len(min(length(rows), length(columns)))
  if (length(shared) > 0 && identical(rows[shared], columns[shared])) rows[shared]
}

margin_rule <- function(axis, summary) {
  force(axis)
  force(summary)
  function(x, na.rm = known(FALSE)) {
    x <- settled(as_arithmetic(as_matrix_value(x), double_type))
    skips <- known(pinned_flag(na.rm))
    at <- function(k) {
      summary(coercion_rule(double_type)(slice_of(x, axis, list(k))), na.rm = skips)$reg
    }
    x <- rereadable(x)
    new_vector(
      plain_type(double_type), x$extents[[axis]], at, labels = margin_labels(x, axis),
      from = list(x)
    )
  }
}

# The register of its order, and a copy that the steps may overwrite.
square_copy <- function(a) {
  a <- as_arithmetic(as_matrix_value(a), double_type)
  require_same_size(a$extents[[1]], a$extents[[2]])
  order <- size_register(a$extents[[1]])
  if (is_known(a$extents[[1]]) && pin(derive(`>`, a$extents[[1]], known(most_order)))) {
    refuse(sprintf("an iteration would factorise a matrix of order above %d", most_order))
  }
  require_that(op("is_inside", order, constant(most_order)))
  list(order = order, array = scratch_copy(a), extent = a$extents[[1]], shape = a)
}

loop_det <- function(x) {
  a <- square_copy(x)
  require_that(op("is_finite", long_op("one_norm", a$array, a$order)))
  sign <- long_op("factorise", a$array, new_array(integer_type, a$extent), a$order)
  factors <- in_array(plain_type(double_type), a$shape$size, a$array, extents = a$shape$extents)
  product <- call_definition(
    function(pivots) prod(sign(pivots)) * exp(sum(log(abs(pivots)))), loop_diag(factors)
  )
  typed_scalar(
    double_type, op("select", sign, op("multiply", op("as_real", sign), product$reg), constant(0))
  )
}

# R refuses a matrix whose condition it estimates to pass 1 / epsilon. It decides on any near that.
loop_solve <- function(a, b) {
  a <- square_copy(a)
  norm <- long_op("one_norm", a$array, a$order)
  pivots <- new_array(integer_type, a$extent)
  require_that(long_op("factorise", a$array, pivots, a$order))
  solved <- function(b, columns) {
    array <- scratch_copy(b)
    long_op("substitute", a$array, pivots, array, a$order, columns)
    in_array(plain_type(double_type), size_of(b), array, extents = b$extents)
  }
  inverse <- solved(loop_diag(known(1), a$extent), a$order)
  require_that(op(
    "same",
    op("less", op("multiply", norm, long_op("one_norm", inverse$array, a$order)), constant(1e14)),
    constant(1L)
  ))
  if (missing(b)) {
    return(c(
      inverse,
      margins = list(kept_margins(list(margin_labels(a$shape, 2), margin_labels(a$shape, 1))))
    ))
  }
  b <- as_arithmetic(b, double_type)
  sides <- as_column_matrix(b)
  require_same_size(sides$extents[[1]], a$extent)
  result <- solved(b, size_register(sides$extents[[2]]))
  labels <- margin_labels(a$shape, 2)
  c(
    result,
    if (is.null(b$extents)) {
      list(labels = labels)
    } else {
      list(margins = kept_margins(list(labels, margin_labels(b, 2))))
    }
  )
}

loop_chol <- function(x) {
  a <- square_copy(x)
  require_that(long_op("cholesky", a$array, a$order))
  with_shape_of(in_array(plain_type(double_type), a$shape$size, a$array), a$shape)
}
