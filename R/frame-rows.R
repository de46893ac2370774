# Rows of data frames: subscripts, and subset(), transform() and within().

# The classes that R's `[` keeps or drops whatever the subscript.
carried_classes <- c(
  "AsIs", "basis", "bs", "Date", "difftime", "factor", "gpu_array", "matrix", "ns", "ordered",
  "poly", "POSIXct", "POSIXt"
)

# Some rows of a table with `extent` of them. Their `positions` on the device may be NA, and their
# copy on the `host` is made only if it is read.
new_rows <- function(positions, extent, is_all = FALSE) {
  rows <- list2env(list(
    positions = if (is_all) positions else in_memory(positions), count = length(positions),
    extent = extent, is_all = is_all
  ))
  delayedAssign(
    "host", if (is_all) seq_len(extent) else as.integer(as_host(rows$positions)), assign.env = rows
  )
  rows
}

rows_for <- function(subscript, extent, .ctx) {
  subscript <- cpp_codes(subscript)
  is_all <- is.logical(subscript) && length(subscript) == extent && isTRUE(all(subscript))
  everyone <- gpu_seq(extent)
  rows <- new_rows(
    if (is_all) everyone else cpp_pick_elements(everyone, subscript, .ctx), extent, is_all
  )
  rows$may_repeat <- !is.logical(subscript)
  rows
}

is_carried <- function(column) {
  has_real_storage(column) && all(oldClass(column) %in% carried_classes)
}

# A plain column goes to the device only for many of its rows, and only if gpuvec chooses the data.
is_picked_on_device <- function(column, rows) {
  is_usual <- is_carried(column) && length(dim(column)) %in% c(0, 2) && !isS4(column)
  is_usual && (has_node(column) || is_gpu(column) ||
    (cpp_is_placing() && rows$count >= max(least_placed(), rows$extent / 16)))
}

pick_column <- function(column, rows, .ctx) {
  if (!is_picked_on_device(column, rows) || rows$count == 0) {
    return(if (length(dim(column)) == 2) column[rows$host, , drop = FALSE] else column[rows$host])
  }
  values <- if (is_gpu(column)) flatten(column, .ctx) else cpp_codes(column)
  shape <- column_shape(column, rows)
  if (!rows$is_all) {
    layout <- even_layout(NCOL(column), rows$count)
    places <- tile(rows$positions, layout) + (slice_owners(layout) - 1) * rows$extent
    places <- choose_by(is.na(places), 0, places, .ctx)
    values <- in_memory(cpp_take(values, if (is.matrix(column)) places else rows$positions, .ctx))
  }
  if (is_gpu(column)) {
    return(reshape_to(values, shape, .ctx))
  }
  model <- `attributes<-`(vector(typeof(column)), kind_of(column))
  column_with(
    values, c(stats::setNames(shape, c("dim", "dimnames", "names")), attributes(model[0])), .ctx
  )
}

column_shape <- function(column, rows) {
  pick <- function(labels, of_vector) {
    if (rows$is_all || is.null(labels)) {
      labels
    } else {
      picked_names(labels, rows$positions, rows$count, of_vector)
    }
  }
  if (!is.matrix(column)) {
    return(new_shape(names = pick(names(column), TRUE)))
  }
  if (anyNA(rows$positions)) {
    leave_to_r("Only R knows whether a matrix has the rows that are asked for.")
  }
  labels <- axis_labels(column)
  if (!is.null(labels)) labels[1] <- list(pick(labels[[1]], FALSE))
  new_shape(c(rows$count, ncol(column)), labels)
}

# Rows that repeat, or are missing, get names that R makes unique, if they are ever read.
picked_row_names <- function(x, rows, .ctx) {
  names <- attr(x, "row.names")
  stored <- .row_names_info(x, 0L)
  is_counting <- is.integer(stored) && is.na(stored[1])
  if (rows$is_all) {
    # Picked rows are not automatic ones, which a negative count would say.
    return(if (is_counting && length(names) > 2) c(NA, length(names)) else names)
  }
  if (is.integer(names) && are_distinct_rows(rows, .ctx)) {
    if (is_counting) rows$host else names[rows$host]
  } else if (rows$count < 100) {
    row_names_at(names, rows$host)
  } else {
    deferred_names(row_names_at, names, cpp_as_placed(rows$positions, NULL), rows$count)
  }
}

are_distinct_rows <- function(rows, .ctx) {
  !anyNA(rows$positions) &&
    !(rows$may_repeat && any(cpp_tally(rows$positions, rows$extent, .ctx) > 1))
}

row_names_at <- function(names, positions) {
  attr(
    structure(list(), row.names = names, class = "data.frame")[positions, , drop = FALSE],
    "row.names"
  )
}

# These `columns` of `x`, with the attributes of `model`.
pick_rows <- function(x, rows, .ctx, columns = seq_along(x), model = x) {
  picked <- lapply(unname(.subset(x, columns)), pick_column, rows, .ctx)
  frame_like(picked, model, picked_row_names(x, rows, .ctx))
}

# A loop over single rows is quicker on the host's copy of a placed column.
are_rows_worth <- function(i, extent, cost, .ctx) {
  if (!is_real(i) || (is.logical(i) && length(i) > extent)) {
    return(FALSE)
  }
  spans_all <- is.logical(i) || (length(i) > 0 && !has_node(i) && isTRUE(i[[1]] < 0))
  count <- if (spans_all) extent else length(i)
  (count > 16 || .ctx$gives_class) && is_worth(count, cost, .ctx)
}

# R resolves `j` and `drop` on a stand-in whose columns hold their own numbers.
subscript_frame <- function(x, i, j, drop, .ctx) {
  extent <- frame_rows_in(x)
  if (missing(i) || !are_rows_worth(i, extent, 10 * length(x), .ctx)) {
    return(NULL)
  }
  stand_in <- frame_like(lapply(seq_along(x), rep, 2), x, c(NA, -2L))
  options <- if (!missing(drop)) list(drop = drop)
  model <- do.call(
    `[`, c(list(stand_in, 1:2), if (missing(j)) list(substitute()) else list(as_host(j)), options)
  )
  rows <- rows_for(i, extent, .ctx)
  if (!is.data.frame(model)) {
    if (!is.null(model)) pick_column(.subset2(x, model[1]), rows, .ctx)
  } else if (rows$count > 1 || !isTRUE(options$drop)) {
    pick_rows(x, rows, .ctx, vapply(model, `[`, 0L, 1), model)
  }
}

subscript_coded <- function(x, i, drop = FALSE, .ctx) {
  if (missing(i)) {
    if (isTRUE(drop) && is.factor(x) && is_worth(length(x), 40, .ctx)) {
      by_levels(x, function(values) values[, drop = TRUE], .ctx)
    }
  } else if (isFALSE(drop) && are_rows_worth(i, length(x), 10, .ctx)) {
    pick_column(x, rows_for(i, length(x), .ctx), .ctx)
  }
}

for_objects("[", function(...) {
  names <- ...names()
  count <- sum(!nzchar(names))
  if (!all(names %in% c("", ".ctx", "drop"))) {
    NULL
  } else if (is_plain_frame(..1) && count == 3) {
    subscript_frame(...)
  } else if (is_coded(..1) && count == 2) {
    subscript_coded(...)
  }
})

# The bridge calls this for a `[` that was declined after its subscripts had been evaluated.
subscript_as_called <- function(.call, ...) {
  withCallingHandlers(
    call_with(`[`, list(), environment(), parent.frame(2)),
    gpuvec_relay = identity,
    error = function(error) {
      if (identical(as.list(error$call)[-1], list(quote(...)))) {
        error$call <- as.call(c(error$call[[1]], as.list(.call)[-1]))
        stop(error)
      }
    }
  )
}

# These evaluate the user's code among the columns, where the user's own masks reach it.
declare(c("transform", "within"), topic = "Data frames")
declare(
  c("subset.data.frame", "transform.data.frame", "within.data.frame"),
  placed_code = code_rule(if (name == "subset.data.frame") "long" else "handles", class = "kept"),
  data = names(formals(r_function(name)))[1], generic = sub(".data.frame", "", name, fixed = TRUE)
)
# as.data.frame() itself must have no wrapper, as newer R's methods ask whether it called them.
declare("as.data.frame.matrix", placed_code = code_rule("handles"), data = "x")
