# Runs a function on all slices at once, as apply() and tapply() need.
#
# The function is called once, on a *batch* that stands for every slice, under a mask that leads
# nowhere else. There each of R's functions stands for its record's rule for batches:
#
#   apply(x, 1, function(v) v / sum(v))       sum()   one pass that totals every row
#                                             `/`     each row by its own total, lazily
#
# A function with no rule stops the attempt before it can have an effect, so R can then run the
# function on each slice as if nothing had happened.

# An environment, so that `if` and `for` refuse it. `labels` are the names of each slice's elements.
# Where those vary, `tags` is a batch of subscripts into them.
new_batch <- function(values, layout, labels = NULL, tags = NULL, is_array = FALSE) {
  fields <- list(
    values = values, layout = layout, labels = labels, tags = tags, is_array = is_array
  )
  `class<-`(as.environment(fields), "gpuvec_batch")
}

# One that is computed only if it is read. first(k) gives the first `k` elements of each slice, or
# more, for less work.
deferred_batch <- function(whole, layout, first) {
  batch <- new_batch(NULL, layout)
  delayedAssign("values", whole$values, assign.env = batch)
  batch$first <- first
  batch
}

# `x`, or as much of the start of each slice as holds these `places`.
enough_for <- function(x, places) {
  if (is.null(x$first) || length(places) == 0 || anyNA(places)) x else x$first(max(places))
}

is_batch <- function(x) {
  inherits(x, "gpuvec_batch")
}

# One value for each slice of `x`.
summary_batch <- function(values, x) {
  new_batch(values, even_layout(x$layout$count, 1))
}

# Stops the attempt unless a rule has met a case that it covers.
assume <- function(condition) {
  if (!isTRUE(condition)) stop("This has no rule for batches.")
}

# The batch that `f` makes of `x` and the dots of `frame`; or NULL, with the reason in `.ctx`.
run_on_batch <- function(f, x, frame, .ctx) {
  attempt <- new.env(parent = emptyenv())
  extras <- lazy_dots(frame, function(value) {
    # An error in the user's own argument is no reason to try the host.
    withCallingHandlers(value, error = function(condition) attempt$is_final <- TRUE)
    confine_value(value, "...", list(attempt = attempt))
  })
  result <- tryCatch(
    computed(call_with(confined(f, attempt, "its function"), list(x), extras)),
    error = identity
  )
  if (is_batch(result)) {
    return(result)
  }
  if (!inherits(result, "error")) {
    return(decline(.ctx, "its function's result does not depend on the slice"))
  }
  is_final <- inherits(result, c("gpuvec_fallback_error", "gpuvec_freed")) || is_time_limit(result)
  if (is_final || isTRUE(attempt$is_final)) stop(result)
  decline(.ctx, if (is.null(attempt$culprit)) {
    "its function branches or loops on a slice's values, or fails"
  } else {
    sprintf("%s cannot run on all slices at once, as it is used here", attempt$culprit)
  })
}

computed <- function(result) {
  if (is_batch(result)) force(result$values)
  result
}

# `label` names `f` in a reason.
confined <- function(f, attempt, label) {
  f <- unmasked(f)
  if (is.primitive(f) && any(vapply(control_flow, identical, NA, f))) {
    return(f)
  }
  # Its argument calls the function around it by name, and so would recurse until the stack is full.
  if (identical(f, .Primitive(".Internal"))) {
    return(function(...) assume(FALSE))
  }
  record <- record_of(f)
  if (!is.null(record)) label <- sprintf("`%s()`", record$name)
  if (!is.null(record$batch) || typeof(f) != "closure") {
    return(blaming(attempt, label, with_rule(f, record)))
  }
  copy <- rebound(f, "batch", attempt = attempt, parent = emptyenv())
  if (isNamespace(environment(f))) blaming(attempt, label, copy) else copy
}

# Given a batch where they need a value, these fail.
control_flow <- mget(envir = baseenv(), c(
  "{", "(", "<-", "=", "if", "for", "while", "repeat", "break", "next", "return", "function", "&&",
  "||", "missing"
))

# A failure within `f` is put down to `label`, unless a call among its arguments has been blamed.
blaming <- function(attempt, label, f) {
  force(label)
  force(f)
  function(...) {
    arguments(...)
    is_done <- FALSE
    on.exit(if (!is_done) attempt$culprit <- label)
    result <- f(...)
    is_done <- TRUE
    result
  }
}

with_rule <- function(f, record) {
  rule <- record$batch
  force(f)
  plain <- function() if (is.null(record$lookup)) wrapper_for(record$name) else f
  if (!is.null(the$tape) && !is.null(rule)) {
    rule <- with_derivatives(rule)
    plain <- function() traced_meaning(f, record$name, emptyenv())
  }
  function(...) {
    assume(!is.null(rule))
    values <- arguments(...)
    has_batch <- any(vapply(values[!cpp_gaps(values)], is_batch, NA))
    result <- if (has_batch) rule(...) else plain()(...)
    assume(!holds_function(result))
    result
  }
}

# The resolver of the masks for batches.
confine_value <- function(value, name, state) {
  attempt <- state$attempt
  if (identical(value, `::`)) {
    return(qualifier_for(function(value, name) confine_value(value, name, state)))
  }
  if (identical(value, `$`)) {
    return(function(x, name) {
      assume(is.list(x))
      eval(call("$", quote(x), substitute(name)))
    })
  }
  if (is.function(value)) {
    return(confined(value, attempt, sprintf("`%s()`", name)))
  }
  if (holds_function(value)) attempt$culprit <- "a function from a list"
  assume(!holds_function(value))
  value
}

# Taken from a list, a function would run unconfined.
holds_function <- function(x) {
  is.function(x) || (is.list(x) && any(vapply(unclass(x), holds_function, NA)))
}

# The names that all slices of `x` share, if they do.
common_labels <- function(x) {
  if (is.null(x$tags)) {
    return(x$labels)
  }
  tags <- x$tags
  first <- slice_elements(tags$values, tags$layout, counting(tags$layout$width), 1)
  if (isTRUE(all(tags$values == tile(first, tags$layout)))) x$labels[as_host(first)]
}

# `f`, for R to run on each slice on the host: with no masks, and with host copies of the arrays
# that it only reads, so that no slice costs a launch.
host_closure <- function(f, .ctx) {
  f <- unmasked(f)
  if (typeof(f) != "closure" || isS4(f) || isNamespace(environment(f)) || is_feeder(f)) {
    return(f)
  }
  copy <- rebound(f, "host", context = .ctx)
  state <- state_of(environment(copy))
  for (name in ls(state$mask, all.names = TRUE)) settle_on_host(state, name)
  copy
}

# Slices are many, so a function gets an ordinary binding, or none where no mask hides it.
settle_on_host <- function(state, name) {
  value <- cpp_peek(name, state$home)
  if (name %in% words_of(state)$assigned || is.function(value)) unbind_name(state, name)
  is_hidden <- is.function(value) && !identical(get(name, state$home), value)
  if (is_hidden || is_masked(value)) assign(name, unmasked(value), state$mask)
}

value_for_host <- function(value, name, state) {
  if (is.function(value)) unmasked(value) else pull(value, state$context)
}

# The values that `f` reads from where it was written, as far as they are known.
free_values <- function(f) {
  words <- if (typeof(f) == "closure") cpp_walk_code(code_of(f))
  lapply(setdiff(words$values, words$assigned), cpp_peek, environment(f))
}
