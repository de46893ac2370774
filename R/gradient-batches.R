# apply(), tapply() and ave() under a gradient, on all slices at once.
#
# A batch's values may be traced. The rules for batches are not written again: they run under a mask
# in which the few routines beneath them have derivatives. Any other routine fails on a traced
# value, which ends the attempt, and R's own code then takes one slice at a time.

with_derivatives <- function(f) {
  remembered(f, "engine", rebound(f, "engine"))
}

# The resolver of that mask.
trace_routine <- function(value, name, state) {
  routine <- traced_routines()[[name]]
  if (!is.null(routine)) {
    routine
  } else if (is.function(value) && !startsWith(name, "cpp_")) {
    trace_helper(value, name)
  } else {
    value
  }
}

trace_helper <- function(value, name) {
  own <- if (!is_base_name(name) || name == "is.double") name_with_derivative(unmasked(value), name)
  if (!is.null(own)) {
    traceable(own)
  } else if (identical(topenv(environment(value)), the$namespace) && !is_masked(value)) {
    with_derivatives(value)
  } else {
    value
  }
}

traced_routines <- function() {
  keeping <- function(f) function(x, ...) if (is_traced(x)) x else f(x, ...)
  list(
    as_operand = keeping(as_operand), in_double = keeping(in_double),
    in_memory = keeping(in_memory),
    in_precision_of = function(result, model, .ctx) {
      if (is_traced(result)) result else in_precision_of(result, value_of(model), .ctx)
    },
    is_real = function(x) is_real(value_of(x)), wrapper_for = traceable,
    choose_by = function(test, yes, no, .ctx) {
      is_plain <- !is_traced(yes) && !is_traced(no)
      if (is_plain) choose_by(test, yes, no, .ctx) else chosen(test, yes, no)
    },
    concatenate = function(parts, ...) joined(concatenate(untraced(parts), ...), parts),
    cpp_permute = function(x, axes, shape, .ctx) in_shape(traceable("aperm")(x, axes), shape),
    cpp_repeat = function(x, each, size, shape, .ctx) {
      recycled_into(cpp_repeat(value_of(x), each, size, shape, .ctx), x, each)
    },
    cpp_take = function(x, places, .ctx) {
      if (!is_traced(x)) {
        return(cpp_take(x, places, .ctx))
      }
      taken_at(x, chosen(is_true(places >= 1 & places <= length(x)), places, NA))
    },
    slice_totals = traced_slice_totals
  )
}

traced_slice_totals <- function(values, layout, kind = "sum") {
  totals <- slice_totals(value_of(values), layout, kind)
  assume(kind != "prod" || !is_traced(values) || !any(values == 0, na.rm = TRUE))
  spread_out <- function(x) with_derivatives(spread)(x, layout)
  result <- traced(totals, list(values), function(g, open) {
    list(switch(kind,
      sum = spread_out(g),
      prod = strong_ratio(spread_out(g * open(result)), open(values)),
      max = {
        is_best <- is_true(value_of(values) == spread(totals, layout))
        chosen(is_best, spread_out(g / slice_totals(is_best, layout)), 0)
      }
    ))
  })
  result
}

# The batch that `f` makes of the batch `x`, or NULL.
traced_batch <- function(f, x, frame) {
  failure <- the$tape$failure
  on.exit(the$tape$failure <- failure)
  run_on_batch(f, x, frame, NULL)
}

# nolint start: object_name_linter. The arguments' names are R's.
traced_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- match.fun(FUN)
  x <- uploaded(X)
  margin <- if (isTRUE(simplify)) margin_axes(value_of(x), MARGIN)
  batch <- if (!is.null(margin)) {
    traced_batch(FUN, with_derivatives(margin_batch)(on_device(x), margin, NULL), environment())
  }
  if (is.null(batch) || is_ragged(batch$layout)) {
    return(r_code_traced("apply")(X, MARGIN, FUN, ..., simplify = simplify))
  }
  by_length(with_derivatives(applied_result)(batch, value_of(x), margin, NULL))
}

# The `batch` of one value for each of the `groups` of the `crossed` factors, or NULL.
group_summaries <- function(x, factors, f, frame) {
  x <- uploaded(x)
  crossed <- if (is_real(value_of(x))) cross_coded(lapply(factors, uploaded), length(x), NULL)
  groups <- grouped(crossed, NULL)
  batch <- if (!is.null(groups)) {
    traced_batch(f, new_batch(taken_at(x, groups$order), groups$layout), frame)
  }
  if (!is.null(batch)) list(batch = batch, groups = groups, crossed = crossed)
}

traced_tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  if (!is.null(FUN)) FUN <- match.fun(FUN)
  found <- if (!is.null(FUN) && isTRUE(simplify)) {
    group_summaries(X, if (is.list(INDEX)) INDEX else list(INDEX), FUN, environment())
  }
  if (is.null(found) || width_of(found$batch) != 1) {
    return(r_code_traced("tapply")(X, INDEX, FUN, ..., default = default, simplify = simplify))
  }
  cells <- gpu_fill(default, found$crossed$cells)
  cells <- traceable("[<-")(cells, found$groups$codes, value = found$batch$values)
  by_length(in_shape(cells, table_shape(found$crossed)))
}

traced_ave <- function(x, ..., FUN = mean) {
  found <- if (...length() > 0) group_summaries(x, list(...), FUN, frame_of_dots())
  if (!fits_groups(found$batch, found$groups)) {
    return(r_code_traced("ave")(x, ..., FUN = FUN))
  }
  values <- with_derivatives(values_in)(found$batch, found$groups$layout)
  by_length(traceable("[<-")(on_device(uploaded(x)), found$groups$order, value = values))
}

traced_vapply <- function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
  results <- sapply(X, match.fun(FUN), ..., simplify = FALSE, USE.NAMES = USE.NAMES)
  values <- list(untraced(results), identity, FUN.VALUE, USE.NAMES = USE.NAMES)
  joined(value_by_r("vapply", values), results)
}
# nolint end
