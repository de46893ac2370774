# The values of a compiled loop's iterations, from the body to R.
#
# deliver() writes a value to outputs, and returns its *shape*: the registers of its `values`,
# and of its `sizes` and `tags` where those vary, with all else that R needs to build it.

deliver <- function(x, task) {
  if (is_list_value(x)) {
    x <- as_items(x)
    if (!is.null(x$class) && (is.null(x$row_name) || length(x$items) == 0)) {
      refuse(
        "its value has a class, or row names that may vary", "Return the numbers that you need."
      )
    }
    task <- list(keeps_attributes = TRUE)
    return(list(
      row_name = x$row_name,
      items = lapply(x$items, function(item) {
        deliver(defined_value(resolved(item), "", list()), task)
      })
    ))
  }
  x <- as_numbers(x, may_be_null = TRUE)
  if (isTRUE(task$drops_names)) x <- without_shape(x)
  if (is.null(x$extents) && !isTRUE(task$keeps_attributes)) x$margins <- NULL
  require_deliverable(x)
  array <- new_array(x$type, size_of(x), "output")
  write_elements(x, array, x$type)
  list(
    type = x$type, values = array, tags = if (x$least < x$type) scalar_output(x$tag),
    sizes = if (!is_known(size_of(x))) scalar_output(x$size$reg), labels = x$labels,
    margins = x$margins,
    extents = lapply(x$extents, reference_to)
  )
}

require_deliverable <- function(x) {
  if (identical(x$labels, unknown_labels) || identical(x$margins, unknown_labels)) {
    refuse(
      "its value may have names or attributes that are not the same in every iteration",
      "Wrap it in as.vector()."
    )
  }
  if (!all(vapply(x$extents, is_known, NA))) {
    refuse("the dimensions of its value may differ between iterations")
  }
  if (x$type > text_type) refuse("its value is a factor")
}

extents_in <- function(shape, stretch) {
  if (length(shape$extents) > 0) vapply(shape$extents, value_among, 0L, stretch$plan$values)
}

# A stretch's values end to end, as an array, with the `width` of each. NULL if those differ.
block_of <- function(stretch, shape = stretch$plan$translation$shape) {
  if (!is.null(shape$items) || shape$type %in% c(0, text_type)) {
    return(NULL)
  }
  values <- stretch_output(stretch, shape$values)
  capacity <- capacity_of(stretch, shape$values)
  width <- if (is.null(shape$sizes)) {
    capacity
  } else {
    unique(range(stretch_output(stretch, shape$sizes)))
  }
  if (length(width) > 1 || width == 0) {
    return(NULL)
  }
  if (width < capacity) {
    values <- flatten(
      reshape_to(values, new_shape(c(capacity, length(values) / capacity)), NULL)[seq_len(width), ],
      NULL
    )
  }
  type <- if (is.null(shape$tags)) shape$type else max(stretch_output(stretch, shape$tags))
  c(
    list(values = in_type(values, type), width = width, extents = extents_in(shape, stretch)),
    shape[c("labels", "margins")]
  )
}

# Values that are held in a wider type than R has for them.
in_type <- function(values, type) {
  if (is.complex(values) && type < complex_type) values <- Re(values)
  if (typeof(values) == loop_types[type]) {
    values
  } else if (is_gpu(values)) {
    as_type(values, loop_types[type], NULL)
  } else {
    as.vector(values, loop_types[type])
  }
}

# The blocks of all the stretches as one, or NULL.
joined_block <- function(stretches, shape_in = function(stretch) stretch$plan$translation$shape) {
  blocks <- lapply(stretches, function(stretch) block_of(stretch, shape_in(stretch)))
  block <- blocks[[1]]
  if (!is.null(block) && all(vapply(blocks, function(other) identical(other[-1], block[-1]), NA))) {
    if (length(blocks) > 1) block$values <- concatenate(lapply(blocks, `[[`, "values"), FALSE, NULL)
    block
  }
}

# A list with the value of each iteration, as R would have it.
values_of <- function(stretch, shape = stretch$plan$translation$shape) {
  count <- stretch$end - stretch$first
  if (count == 0 || identical(shape$type, 0L)) {
    return(vector("list", count))
  }
  if (!is.null(shape$items)) {
    columns <- lapply(shape$items, values_of, stretch = stretch)
    lists <- if (length(columns) > 0) {
      .mapply(list, columns, NULL)
    } else {
      rep(list(shape$items), count)
    }
    return(if (is.null(shape$row_name)) lists else lapply(lists, with_rows, shape$row_name))
  }
  values <- as_host(stretch_output(stretch, shape$values))
  capacity <- capacity_of(stretch, shape$values)
  sizes <- if (is.null(shape$sizes)) {
    rep(capacity, count)
  } else {
    as_host(stretch_output(stretch, shape$sizes))
  }
  values <- values[sequence(sizes, from = capacity * (seq_len(count) - 1) + 1)]
  values <- if (shape$type == text_type) {
    stretch$plan$translation$texts[values]
  } else {
    in_type(values, shape$type)
  }
  owners <- structure(rep.int(seq_len(count), sizes), levels = character(count), class = "factor")
  pieces <- if (all(sizes == 1)) as.list(values) else unname(split(values, owners))
  shaped_pieces(pieces, shape, stretch)
}

with_rows <- function(columns, row_name) {
  rows <- if (is.na(row_name)) .set_row_names(length(columns[[1]])) else row_name
  `attributes<-`(columns, list(names = names(columns), class = "data.frame", row.names = rows))
}

shaped_pieces <- function(pieces, shape, stretch) {
  tags <- if (!is.null(shape$tags)) as_host(stretch_output(stretch, shape$tags))
  narrow <- which(tags > 0 & tags < shape$type)
  pieces[narrow] <- Map(in_type, pieces[narrow], tags[narrow])
  kept <- Filter(
    length, list(dim = extents_in(shape, stretch), dimnames = shape$margins, names = shape$labels)
  )
  if (length(kept) > 0) pieces <- lapply(pieces, `attributes<-`, kept)
  pieces[which(tags == 0)] <- list(NULL)
  pieces
}

# As simplify2array() shapes a block whose iterations have the names `labels`. NULL in rare cases.
simplified_block <- function(block, labels, is_array = FALSE) {
  count <- length(block$values) / block$width
  shape <- if (block$width == 1) {
    if (is.null(labels) || is.null(block$labels)) {
      new_shape(names = if (is.null(labels)) rep(block$labels, count) else labels)
    }
  } else if (is_array && !is.null(block$extents)) {
    if (is.null(labels) && is.null(block$margins)) new_shape(c(block$extents, count))
  } else {
    new_shape(c(block$width, count), labels_if_any(block$labels, labels))
  }
  if (!is.null(shape)) reshape_to(block$values, shape, NULL)
}

# The stretches up to the first iteration that R must run, or up to a refusal, which is noted.
stretches_of <- function(task) {
  stretches <- list()
  while (task$done < task$count && is.null(task$awaited)) {
    stretch <- unless_refused_loop(task, next_stretch(task))
    if (is.null(stretch)) break
    stretches <- c(stretches, list(stretch))
    task$done <- stretch$end
    if (!is.null(stretch$site)) task$awaited <- stretch$plan
  }
  stretches
}

# A function for R's own sapply() or the like to call in place of `f`. It hands out the values that
# the kernel makes, from `stretches` on, and calls `f` for the others.
feeder <- function(task, f, stretches) {
  is_feeding <- TRUE # nolint: object_usage_linter. is_feeder() looks for it.
  ready <- list()
  take <- function(stretches) {
    ready <<- c(list(), unlist(lapply(stretches, values_of), recursive = FALSE))
  }
  take(stretches)
  used <- 0
  function(...) {
    if (used == length(ready) && is.null(task$awaited) && !isTRUE(task$is_refused)) {
      take(stretches_of(task))
      used <<- 0
    }
    if (used < length(ready)) {
      used <<- used + 1
      return(ready[[used]])
    }
    record <- if (!is.null(task$awaited)) draw_record(task, task$awaited, task$done)
    task$awaited <- NULL
    task$done <- task$done + 1
    call <- sys.call()
    if (is.function(call[[1]])) call[[1]] <- plain_function(f)
    callee <- if (is.null(record)) f else replayed(plain_function(f), record)
    frame <- parent.frame()
    in_replay(record, eval(cpp_disguised_call(callee, call), frame))
  }
}

is_feeder <- function(f) {
  typeof(f) == "closure" && exists("is_feeding", environment(f), inherits = FALSE)
}
