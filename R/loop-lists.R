# Lists and data frames in compiled loops. A list exists only while the body is translated, so its
# subscripts must be the same in every iteration.

# A data frame's `row_name` is NA if its rows are numbered from one, or the name of its only row. It
# is NULL if neither is sure.
new_items <- function(items, class = NULL, row_name = NULL) {
  list(kind = "items", items = items, class = class, row_name = row_name)
}

is_list_value <- function(x) {
  x$kind == "items" || (is_known(x) && is.list(x$value))
}

is_frame_value <- function(x) {
  identical(x$class, "data.frame") || (is_known(x) && is.data.frame(x$value))
}

as_items <- function(x) {
  if (x$kind == "items") {
    return(x)
  }
  is_plain <- is.null(oldClass(x$value)) || identical(oldClass(x$value), "data.frame")
  if (!is_list_value(x) || !is_plain) {
    refuse("a value is a plain list or data frame on only some paths")
  }
  items <- lapply(seq_along(x$value), function(k) {
    delayed(function() derive(plain_item, x, known(k)))
  })
  new_items(stats::setNames(items, names(x$value)), oldClass(x$value))
}

plain_item <- function(x, k) {
  item <- .subset2(x, k)
  if (is.function(item)) plain_function(item) else item
}

loop_list <- function(...) {
  new_items(lapply(list(...), bindable))
}

# A definition's list, to which R gives a class. Each element is computed only if it is read.
classed_result <- function(...) {
  structure(list(...), class = "result")
}

translate_classed_result <- function(code, scope, is_used) {
  inner <- new_scope()
  inner$vars <- scope$vars
  new_items(
    lapply(
      as.list(code)[-1], function(part) deferred(function(unused) bindable(translate(part, inner)))
    ), "result"
  )
}

translate_dollar <- function(code, scope, is_used) {
  charge(30)
  x <- translate(code[[2]], scope)
  name <- as.character(code[[3]])
  if (is_known(x) && is.environment(x$value)) refuse("it reads an environment", "Use a list.")
  if (!is_list_value(x)) refuse("`$` is used on something that is no list")
  if (is_known(x) && !is.null(utils::getS3method("$", class(x$value)[1], TRUE)) &&
        !is.data.frame(x$value)) {
    refuse("`$` has a method for that object")
  }
  item_named(x, name, pmatch)
}

item_named <- function(x, name, find) {
  place <- find(name, names(if (is_known(x)) x$value else x$items))
  if (!is.na(place)) {
    return(if (is_known(x)) {
      derive(plain_item, x, known(place))
    } else {
      defined_value(resolved(x$items[[place]]), name, list())
    })
  }
  is_sure <- is.null(x$class) && !is.data.frame(x$value)
  if (!is_sure) refuse(sprintf("a compiled loop has no `%s` there", name))
  known(NULL)
}

item_at <- function(x, index, column) {
  if (!missing(column)) {
    return(loop_element(item_at(x, column), index))
  }
  if (!is_frame_value(x)) x <- as_items(x)
  index <- pin(index, "a list's subscript")
  if (length(index) != 1) refuse("it has a recursive subscript")
  if (is.character(index)) {
    return(item_named(x, index, match))
  }
  items <- as_items(x)$items
  if (identical(x$class, "result")) refuse("it picks by number from a result that has a class")
  if (!isTRUE(is.numeric(index) && index >= 1 && index < length(items) + 1)) fail_here()
  defined_value(resolved(items[[index]]), "", list())
}

with_item <- function(x, index, value) {
  is_frame <- is_frame_value(x)
  x <- as_items(x)
  index <- pin(index, "a list's subscript")
  is_valid <- length(index) == 1 && (is.character(index) || index %in% seq_along(x$items))
  if (!is_valid || (is_known(value) && is.null(value$value))) {
    refuse("it adds or removes a list's element by number")
  }
  if (is_frame) value <- frame_column(value, loop_nrow(x))
  if (!is_known(value) && value$kind == "numbers" && value$least == 0) value <- as_numbers(value)
  x$items[[index]] <- bindable(value)
  x
}

frame_column <- function(x, rows) {
  x <- without_shape(as_numbers(x))
  if (!is_scalar(x)) require_same_size(x$size, rows)
  if (is_scalar(x)) repeated(x, rows) else x
}

# data.frame() takes names from its arguments' code, so it is a construct. R makes those names, from
# stand-ins.
translate_data_frame <- function(code, scope, is_used) {
  charge(costs_in_r[["data.frame"]])
  if (isFALSE(code$stringsAsFactors)) code$stringsAsFactors <- NULL
  written <- as.list(code)[-1]
  is_named <- nzchar(or_blank(names(written), length(written)))
  is_usual <- all(
    length(written) > 0, is_named | vapply(written, is.name, NA), !"..." %in% all.names(code),
    !names(written) %in% names(formals(data.frame))
  )
  if (!is_usual) refuse("data.frame() needs columns that have names, and no options")
  parts <- lapply(argument_values(list(), promises_in(code, scope)), as_numbers)
  stand_ins <- lapply(parts, frame_part_stand_in)
  code[-1][is_named] <- stand_ins[is_named]
  code[[1]] <- data.frame
  by_name <- stats::setNames(stand_ins, as.character(written))[!is_named]
  frame_of_parts(parts, names(eval(code, by_name, baseenv())))
}

frame_part_stand_in <- function(x) {
  if (is.null(x$extents)) {
    return(0)
  }
  labels <- margin_labels(as_matrix_value(x), 2)
  if (is.list(labels)) refuse("a matrix has names that may vary")
  matrix(0, 1, pin(x$extents[[2]], "a matrix's width"), dimnames = list(NULL, labels))
}

# Names become row names, which a body cannot read.
frame_of_parts <- function(parts, labels) {
  columns <- unlist(recursive = FALSE, lapply(unname(parts), function(x) {
    if (is.null(x$extents)) {
      return(list(x))
    }
    x <- bindable(x)
    lapply(seq_len(x$extents[[2]]$value), function(j) loop_subset(x, gap, known(j)))
  }))
  are_single <- vapply(columns, is_scalar, NA)
  if (!all(are_single) && any(lengths(lapply(columns[are_single], `[[`, "labels")) > 0)) {
    refuse("R warns of a single number that has a name")
  }
  rows <- size_of(c(columns[!are_single], columns)[[1]])
  row_name <- row_name_from(parts)
  columns <- lapply(columns, function(x) {
    column <- frame_column(x, rows)
    bindable(
      if (is.list(x$labels)) with_shape_of(column, list(labels = unknown_labels)) else column
    )
  })
  new_items(stats::setNames(columns, labels), "data.frame", row_name)
}

# R takes row names from the first part that has names.
row_name_from <- function(parts) {
  first <- Find(function(x) !is.null(c(x$labels, x$margins)), parts)
  if (is.null(first)) {
    NA
  } else if (is_scalar(first) && is.character(first$labels) && isTRUE(nzchar(first$labels, TRUE))) {
    first$labels
  }
}

loop_as_data_frame <- function(x) {
  frame_of_parts(list(as_matrix_value(x)), names(as.data.frame(frame_part_stand_in(as_numbers(x)))))
}

subset_items <- function(x, subscripts, drops) {
  is_frame <- is_frame_value(x)
  if (length(subscripts) > 1 + is_frame || identical(x$class, "result")) {
    refuse("it subscripts a list in that way")
  }
  x <- as_items(x)
  columns <- subscripts[[length(subscripts)]]
  if (!isTRUE(columns$is_gap)) {
    places <- stats::setNames(
      seq_along(x$items), names(x$items)
    )[pin(columns, "a list's subscript")]
    if (anyNA(places) || anyDuplicated(places)) {
      refuse("it picks an element of a list that is not there, or twice")
    }
    x$items <- x$items[places]
  }
  if (length(subscripts) == 1) {
    return(x)
  }
  charge(3e4)
  if (!isTRUE(subscripts[[1]]$is_gap)) x <- frame_rows(x, subscripts[[1]])
  if (drops && length(x$items) == 1) resolved(x$items[[1]]) else x
}

frame_rows <- function(x, rows) {
  positions <- bindable(without_shape(axis_positions(rows, loop_nrow(x), NULL)))
  x$row_name <- NULL
  x$items[] <- lapply(x$items, function(item) {
    deferred(function(unused) {
      column <- as_numbers(resolved(item))
      if (!is.null(column$extents)) refuse("a column is a matrix")
      bindable(gathered(column, positions))
    })
  })
  x
}

translate_with <- function(code, scope, is_used) {
  if (length(code) != 3 || !is.null(names(code))) refuse("with() has named arguments")
  inner <- new_scope(scope)
  inner$vars <- as_items(translate(code[[2]], scope))$items
  translate(code[[3]], inner, is_used)
}

loop_unlist <- function(x, recursive = known(TRUE), use.names = known(TRUE)) {
  if (!is_list_value(x)) {
    return(x)
  }
  if (identical(x$class, "result")) refuse("it takes all of a result that has a class")
  parts <- lapply(as_items(x)$items, resolved)
  if (pinned_flag(recursive)) parts <- lapply(parts, loop_unlist)
  do.call(loop_c, c(parts, use.names = list(use.names)), quote = TRUE)
}
