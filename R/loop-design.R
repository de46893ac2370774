# The model matrix of a formula in a compiled loop.
#
# R works out the terms and names the columns while the loop is translated, from a stand-in. Each
# iteration then writes its complete rows, one after another, to a *design*: an array in which each
# row has one more place, for the response.

most_coefficients <- 32

# The rows times the square of the width. A thread cannot pause within one solution.
most_fit_work <- 2^22

# The `terms` of the argument `code`, and the `scope` in which its variables lie behind the data's.
loop_formula <- function(code, data, scope) {
  if (!is_head(code, "~")) {
    given <- translate(code, scope)
    if (!inherits(given$value, "formula")) {
      refuse("its formula is not written out, or made before the loop")
    }
    scope <- new_scope(home = derive(environment, given))
    code <- pin(derive(function(formula) `attributes<-`(formula, NULL), given))
  }
  columns <- if (!is.null(data)) list2DF(lapply(data, function(item) 0))
  terms <- unless_noisy(stats::terms(eval(code, baseenv()), data = columns))
  if (is.null(terms) || attr(terms, "response") != 1) {
    refuse("its formula has no response, or is not valid")
  }
  list(terms = terms, scope = scope)
}

# Those of the argument `data`. Some of R's functions evaluate it twice, and so it must not draw.
data_columns <- function(code, scope, may_draw) {
  draws <- unit$draw_sites
  columns <- if (!is.null(code)) as_items(translate(code, scope))$items
  if (!may_draw && unit$draw_sites > draws) {
    refuse("its `data` draws, and R evaluates that twice", "Assign it to a variable first.")
  }
  columns
}

among_columns <- function(data, scope) {
  inner <- new_scope(scope)
  inner$vars <- c(list(), data)
  inner
}

model_variable <- function(code, scope, may_be_single = FALSE) {
  if (is_head(code, c("I", "offset")) && length(code) == 2) code <- code[[2]]
  x <- translate(code, scope)
  if (inherits(x$value, "poly")) x <- derive(function(x) x[, , drop = FALSE], x)
  x <- as_numbers(x)
  if (may_be_single && is_scalar(x)) x <- repeated(x, known(1L))
  if (x$type == complex_type || x$least < min(x$type, integer_type) || is_scalar(x)) {
    refuse("a variable of its model is complex, a single number, or of varying type")
  }
  rereadable(x)
}

rows_in <- function(x) {
  if (is.null(x$extents)) x$size else as_matrix_value(x)$extents[[1]]
}

# One row of a model frame for the variable `x`. A factor has the levels that its source uses: where
# an iteration lacks one, the columns are dependent, and R runs it.
stand_in_for <- function(x) {
  if (x$type >= text_type) {
    is_plain <- all(names(attributes(x$categories$value)) %in% c("class", "levels", "names"))
    if (is.null(x$categories) || !is_plain) {
      refuse("a factor's levels may vary, or it has contrasts", "Give factor() its `levels`.")
    }
    pin(derive(function(x) unname(sort(droplevels(as.factor(x))))[1], x$categories))
  } else if (!is.null(x$extents)) {
    labels <- margin_labels(x, 2)
    if (is.list(labels) || x$type == logical_type) {
      refuse("a matrix in its model has names that may vary")
    }
    matrix(1, 1, pin(x$extents[[2]], "a matrix's width"), dimnames = list(NULL, labels))
  } else if (x$type == logical_type) {
    factor(TRUE, c(FALSE, TRUE))
  } else {
    1
  }
}

# The `labels` of the columns, and for each a list of what to multiply: the variable's `place`, and
# its `column`, or for a factor the value of each of its `levels`.
design_columns <- function(terms, variables, home) {
  settings <- pin(derive(function(home) options()[c("contrasts", "na.action")], home))
  if (!identical(settings$na.action, "na.omit")) refuse('the option `na.action` is not "na.omit"')
  names <- vapply(as.list(attr(terms, "variables"))[-1], function(code) {
    paste(deparse(code, 500, backtick = is.call(code)), collapse = " ")
  }, "")
  frame <- structure(
    c(list(1), lapply(variables[-1], stand_in_for)),
    names = names, row.names = 1L, class = "data.frame", terms = terms
  )
  model <- unless_noisy(stats::model.matrix(terms, frame))
  parts <- if (!is.null(model)) term_parts(terms, frame)
  if (is.null(model) || !has_columns_of(parts, model) || !ncol(model) %in% 1:most_coefficients) {
    refuse(sprintf("its model is not valid, or has over %d columns", most_coefficients))
  }
  columns <- lapply(parts, function(term) {
    choices <- expand.grid(lapply(term, function(part) seq_len(part$width)))
    .mapply(dots = choices, MoreArgs = NULL, function(...) {
      Map(part = term, column = list(...), function(part, column) {
        list(
          place = part$place, column = column, levels = levels(frame[[part$place]]),
          values = part$coding[, column]
        )
      })
    })
  })
  list(
    labels = colnames(model), terms = attr(model, "assign"),
    is_coded = vapply(variables, function(x) x$type >= text_type, NA),
    columns = c(if (attr(terms, "intercept") == 1) list(list()), unlist(columns, recursive = FALSE))
  )
}

# The registers of row `k` of `x`.
row_cells <- function(x, k) {
  if (is.null(x$extents)) {
    return(element_of(x, k))
  }
  vapply(
    seq_len(pin(x$extents[[2]], "a matrix's width")) - 1L, function(j) cell_of(x, k, constant(j)),
    0L
  )
}

design_factor <- function(part, x, cells) {
  if (is.null(part$levels)) {
    return(convert(cells[part$column], x$type, double_type))
  }
  codes <- if (x$type == logical_type) 0:1 else match(part$levels, unit$texts)
  value <- constant(0)
  for (k in which(part$values != 0)) {
    value <- op("select", op("same", cells, constant(codes[k])), constant(part$values[k]), value)
  }
  value
}

# The design of the rows in which none of the `variables` is missing, and `subset` holds. `carried`
# are the places of some whose values in those rows are returned too.
write_design <- function(layout, variables, subset = NULL, carried = integer()) {
  rows <- rows_in(variables[[length(variables)]])
  used <- which(!vapply(variables, is.null, NA))
  for (x in c(variables[used], list(subset)[!is.null(subset)])) require_same_size(rows_in(x), rows)
  width <- length(layout$columns) + 1L
  require_short_fit(rows, width)
  array <- new_array(double_type, size_arithmetic("times", rows, known(width)))
  copies <- lapply(variables[carried], function(x) new_array(double_type, rows))
  count <- copy_of(constant(0L))
  each_position(rows, function(k) {
    cells <- replace(variables, used, lapply(variables[used], row_cells, k))
    is_kept <- if (is.null(subset)) {
      constant(1L)
    } else {
      op("same", element_of(subset, k), constant(1L))
    }
    for (cell in unlist(cells[used])) {
      is_kept <- op("select", op("is_na", cell), constant(0L), is_kept)
    }
    when(is_kept, {
      write_design_row(layout, variables, cells, array, op("times", count, constant(width)))
      for (j in seq_along(carried)) {
        store_at(
          copies[[j]], count,
          convert(cells[[carried[j]]], variables[[carried[j]]]$type, double_type)
        )
      }
      increment(count)
    })
  })
  size <- varying_size(count, bound_of(rows))
  list(
    design = in_array(plain_type(double_type), size, array, width = width),
    carried = lapply(copies, function(copy) in_array(plain_type(double_type), size, copy))
  )
}

require_short_fit <- function(rows, width) {
  most_rows <- most_fit_work %/% width^2
  if (is_known(rows) && pin(derive(`>`, rows, known(most_rows)))) {
    refuse("its model has too many rows for one thread")
  }
  require_that(op("at_most", size_register(rows), constant(as.integer(most_rows))))
}

write_design_row <- function(layout, variables, cells, array, start) {
  for (j in seq_along(layout$columns)) {
    factors <- lapply(layout$columns[[j]], function(part) {
      design_factor(part, variables[[part$place]], cells[[part$place]])
    })
    value <- if (length(factors) == 0) {
      constant(1)
    } else {
      Reduce(function(a, b) op("multiply", a, b), factors)
    }
    store_at(array, op("plus", start, constant(j - 1L)), value)
  }
}

# Definitions call these.

# The `coefficients`, the weighted sum of `squares` that they leave, what each column has
# `explained` after those before it, and the `factor`.
loop_least_squares <- function(design, response, weights) {
  width <- design$width
  response <- as_numbers(response)
  each_position(design$size, function(k) {
    end <- op("plus", op("times", k, constant(width)), constant(width - 1L))
    store_at(design$array, end, element_of(response, k))
  })
  weights <- as_numbers(weights)
  weights <- scratch_copy(if (is_scalar(weights)) repeated(weights, design$size) else weights)
  room <- known(width * (width + 1L))
  factor <- new_array(double_type, room)
  require_that(
    long_op("least_squares", design$array, weights, factor, design$size$reg, constant(width))
  )
  spare <- function(k) load_at(factor, op("plus", constant(width * width), k))
  explained <- function(k) {
    effect <- load_at(factor, op("plus", constant((width - 1L) * width), k))
    op("multiply", load_at(factor, op("times", k, constant(width + 1L))), op("square", effect))
  }
  new_items(list(
    explained = new_vector(plain_type(double_type), known(width - 1L), explained),
    coefficients = stored(new_vector(plain_type(double_type), known(width - 1L), spare)),
    squares = typed_scalar(double_type, spare(constant(width - 1L))),
    factor = in_array(plain_type(double_type), room, factor)
  ))
}

loop_linear_predictor <- function(design, coefficients) {
  coefficients <- as_numbers(coefficients)
  new_vector(plain_type(double_type), design$size, function(k) {
    start <- op("times", k, constant(design$width))
    terms <- lapply(seq_len(design$width - 1L) - 1L, function(j) {
      op(
        "multiply", load_at(design$array, op("plus", start, constant(j))),
        element_of(coefficients, constant(j))
      )
    })
    Reduce(function(a, b) op("add", a, b), terms)
  })
}

loop_unscaled_covariance <- function(factor, labels) {
  order <- known(length(labels$value))
  size <- size_arithmetic("times", order, order)
  inverse <- new_array(double_type, size)
  long_op("unscaled_covariance", factor$array, inverse, constant(order$value + 1L))
  in_array(
    plain_type(double_type), size, inverse, extents = list(order, order),
    margins = list(labels$value, labels$value)
  )
}

loop_labelled <- function(x, rows, columns) {
  margins <- list(pin(rows), pin(columns))
  with_shape_of(as_numbers(x), list(extents = lapply(lengths(margins), known), margins = margins))
}

# R names these by the data's rows.
loop_by_row <- function(x) {
  with_shape_of(as_numbers(x), list(labels = unknown_labels))
}

loop_lacks <- function(name) {
  refuse(sprintf("a compiled loop has no `%s` there", name$value))
}

# The levels of a factor are known only if it is picked from one that is made before the loop.
loop_factor <- function(x, levels, labels = levels) {
  if (!missing(levels)) {
    model <- derive(function(levels, labels) factor(levels, levels, labels), levels, labels)
    if (pin(derive(anyNA, levels))) refuse("a level is NA")
    return(call_definition(function(x, levels, model) model[match(x, levels)], x, levels, model))
  }
  x <- as_numbers(x)
  if (is.null(x$categories) || !missing(labels)) {
    refuse("a factor's levels may vary", "Give factor() its `levels`.")
  }
  x[c("type", "least")] <- text_type + 1L
  unit$may_drop_levels <- TRUE
  x
}
