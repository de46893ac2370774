# tapply() and the other functions of grouped data. A stable sort brings each group together, so a
# result does not depend on how threads are scheduled.

# The `order` that brings the groups together and leaves out elements of none, their `layout` in
# that order, and the `codes` of the groups that occur. NULL if none does.
grouped <- function(crossed, .ctx) {
  if (is.null(crossed)) {
    return(NULL)
  }
  codes <- replace_missing(crossed$codes, crossed$cells + 1, .ctx)
  codes <- in_memory(as_type(codes, "integer", .ctx))
  counts <- cpp_tally(codes, crossed$cells, .ctx)
  members <- sum(counts)
  if (members > 0) {
    order <- cpp_order_by(list(codes), crossed$cells + 1, TRUE, .ctx)
    order <- cpp_repeat(order, 1, members, new_shape(), .ctx)
    occurring <- counting(crossed$cells)[counts > 0]
    layout <- ragged_layout(cpp_take(counts, occurring, .ctx), members)
    list(order = order, layout = layout, codes = occurring)
  }
}

group_batch <- function(x, groups, .ctx) {
  new_batch(in_memory(cpp_take(x, groups$order, .ctx)), groups$layout)
}

# nolint start: object_name_linter. The arguments' names are R's.
device_tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE, .ctx) {
  f <- function_named(FUN, .ctx)
  if (any(is.null(f), !is_real(X))) {
    return(NULL)
  }
  factors <- if (is.list(INDEX)) INDEX else list(INDEX)
  crossed <- cross_coded(factors, length(X), .ctx)
  groups <- grouped(crossed, .ctx)
  batch <- if (!is.null(groups)) run_on_batch(f, group_batch(X, groups, .ctx), environment(), .ctx)
  result <- if (is.null(batch) || !is_flag(simplify)) {
    NULL
  } else if (all(simplify, width_of(batch) == 1)) {
    tabled_values(batch, groups$codes, crossed, default, .ctx)
  } else if (is.null(names(X))) {
    tabled_list(batch, groups$codes, crossed)
  }
  if (!is.null(result)) {
    return(result)
  }
  values <- list(
    X = X, INDEX = lapply(factors, pull, .ctx), FUN = host_closure(f, .ctx), default = default,
    simplify = simplify
  )
  extras <- lazy_dots(environment(), function(x) pull(x, .ctx))
  push(call_on_host("tapply", values, .ctx, extras), cpp_is_single(X), .ctx)
}

device_ave <- function(x, ..., FUN = mean, .ctx) {
  if (!is_real(x) || !is.function(FUN)) {
    return(NULL)
  }
  factors <- if (...length() == 0) list(gpu_fill(1L, length(x))) else list(...)
  groups <- grouped(cross_coded(factors, length(x), .ctx), .ctx)
  batch <- if (!is.null(groups)) {
    run_on_batch(FUN, group_batch(x, groups, .ctx), frame_of_dots(), .ctx)
  }
  if (!fits_groups(batch, groups)) {
    return(through_host("ave", list(x, ..., FUN = host_closure(FUN, .ctx)), .ctx, list(x)))
  }
  values <- values_in(batch, groups$layout)
  if (length(values) == length(x)) {
    return(assign_to(as_operand(x, .ctx), list(TRUE), cpp_unsort(values, groups$order, .ctx), .ctx))
  }
  assign_to(as_operand(x, .ctx), list(groups$order), values, .ctx)
}
# nolint end

declare(
  "tapply",
  topic = "Groups", version = device_tapply, data = c("X", "INDEX"), first = "INDEX",
  needs = "real numbers in groups, and a function that gives as many values for each"
)
declare(
  "ave", "stats",
  topic = "Groups", version = device_ave, first = "...",
  needs = "real numbers in groups, and a function that gives one value or one for each member"
)

fits_groups <- function(batch, groups) {
  !is.null(batch) && (width_of(batch) == 1 || identical(batch$layout, groups$layout))
}

table_shape <- function(crossed) {
  new_shape(lengths(crossed$levels, use.names = FALSE), crossed$levels)
}

tabled_values <- function(batch, codes, crossed, default, .ctx) {
  if (is_real(default) && length(default) == 1) {
    cells <- assign_to(gpu_fill(default, crossed$cells), list(codes), batch$values, .ctx)
    reshape_to(in_precision_of(cells, batch$values, .ctx), table_shape(crossed), .ctx)
  }
}

# Several values for each group make a list, which lives on the host.
tabled_list <- function(batch, codes, crossed) {
  if (is_ragged(batch$layout) || !is.null(batch$tags)) {
    return(NULL)
  }
  columns <- matrix(as_host(values_in(batch, in_sequence(batch$layout))), batch$layout$width)
  cells <- array(list(), table_shape(crossed)[[1]], crossed$levels)
  cells[as_host(codes)] <- lapply(seq_len(ncol(columns)), function(k) {
    stats::setNames(columns[, k], batch$labels)
  })
  cells
}
