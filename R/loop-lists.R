# Lists and data frames in compiled loops. A list exists only while the body is translated, so its
# subscripts must be the same in every iteration.

new_items <- function(items, class = NULL) {
  list(kind = "items", items = items, class = class)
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

loop_data_frame <- function(...) {
  columns <- lapply(list(...), as_numbers)
  labels <- or_blank(names(columns), length(columns))
  is_plain <- function(x) is.null(c(x$extents, x$labels))
  is_usual <- all(
    labels == make.names(labels, TRUE), !labels %in% names(formals(data.frame)),
    vapply(columns, is_plain, NA)
  )
  if (!is_usual) refuse("data.frame() needs named vectors that have no names of their own")
  rows <- size_of(c(Filter(Negate(is_scalar), columns), columns)[[1]])
  new_items(lapply(columns, function(x) bindable(frame_column(x, rows))), "data.frame")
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
  do.call(loop_c, c(lapply(as_items(x)$items, resolved), use.names = list(use.names)), quote = TRUE)
}
