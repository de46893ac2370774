# Runs a function on all slices at once. Its argument is a batch, and each function that it calls is
# replaced by a rule for batches. Any other stops the attempt before it can have an effect, so R can
# then run the function on each slice as if nothing had happened.

# An environment, so that `if` and `for` refuse it. `labels` are the names of each slice's elements.
# Where those vary, `tags` is a batch of subscripts into them.
new_batch <- function(values, layout, labels = NULL, tags = NULL, is_array = FALSE) {
  structure(as.environment(mget(names(formals()))), class = "gpuvec_batch")
}

is_batch <- function(x) {
  inherits(x, "gpuvec_batch")
}

# One value for each slice of `x`.
summary_batch <- function(values, x) {
  new_batch(values, even_layout(x$layout$count, 1))
}

assume <- function(condition) {
  if (!isTRUE(condition)) stop("This has no rule for batches.")
}

# The batch that `f` makes of `x`, or NULL.
run_on_batch <- function(f, x, extras) {
  if (holds_function(extras)) {
    return(NULL)
  }
  result <- tryCatch(
    do.call(confined(f), c(list(x), extras), quote = TRUE),
    error = function(condition) {
      # These are no reason to try the host.
      if (inherits(condition, c("gpuvec_fallback_error", "gpuvec_freed"))) stop(condition)
    }
  )
  if (is_batch(result)) result
}

confined <- function(f) {
  f <- unmasked(f)
  if (is.null(the$rules)) {
    the$rules <- batch_rules()
    the$ruled <- sapply(c(names(the$rules), control_flow), r_function)
  }
  name <- names(the$ruled)[Position(function(known) identical(known, f), the$ruled)]
  if (is.na(name)) {
    if (typeof(f) == "closure") confined_closure(f) else function(...) assume(FALSE)
  } else if (name %in% control_flow) {
    f
  } else {
    with_rule(f, name)
  }
}

# Given a batch where they need a value, these fail.
control_flow <- c(
  "{", "(", "<-", "=", "if", "for", "while", "repeat", "break", "next", "return", "function", "&&",
  "||", "missing"
)

with_rule <- function(f, name) {
  rule <- the$rules[[name]]
  plain <- reach(f, name)
  function(...) {
    values <- arguments(...)
    result <- if (any(vapply(values[!cpp_gaps(values)], is_batch, NA))) rule(...) else plain(...)
    assume(!holds_function(result))
    result
  }
}

confined_closure <- function(f) {
  home <- environment(f)
  code <- c(formals(f), list(body(f)))
  # As with masks, a call passes over variables that are no functions.
  functions <- new.env(parent = emptyenv())
  variables <- new.env(parent = functions)
  bind <- function(name, mode, scope) {
    delayedAssign(name, confined_value(get(name, envir = home, mode = mode)), assign.env = scope)
  }
  for (name in setdiff(c(called_names(code), value_names(code)), "...")) {
    bind(name, "function", functions)
    bind(name, "any", variables)
  }
  variables[["::"]] <- function(pkg, name) {
    confined_value(getExportedValue(as.character(substitute(pkg)), as.character(substitute(name))))
  }
  variables[["$"]] <- function(x, name) {
    assume(is.list(x))
    eval(call("$", quote(x), substitute(name)))
  }
  as.function(code, variables)
}

confined_value <- function(value) {
  if (is.function(value)) {
    return(confined(value))
  }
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
# that it reads, so that no slice costs a launch.
host_closure <- function(f, call, found = free_variables(f)) {
  f <- unmasked(f)
  is_changed <- vapply(found, function(x) is_resident(x) || is_masked(x), NA)
  copies <- lapply(found[is_changed], function(x) if (is_masked(x)) unmasked(x) else pull(x, call))
  if (any(is_changed)) environment(f) <- list2env(copies, parent = environment(f))
  f
}

is_masked <- function(x) {
  is.function(x) && !identical(unmasked(x), x)
}

# Of those that `f` only reads.
free_variables <- function(f) {
  if (typeof(f) != "closure") {
    return(list())
  }
  names <- setdiff(
    c(called_names(body(f)), all.names(body(f))),
    c(names(formals(f)), assigned_names(body(f)), "...")
  )
  found <- lapply(names, function(name) {
    tryCatch(get0(name, environment(f)), error = function(condition) NULL)
  })
  stats::setNames(found, names)
}

assigned_names <- function(code) {
  if (!is.call(code)) {
    return(NULL)
  }
  target <- if (is.name(code[[1]]) && as.character(code[[1]]) %in% assignments) code[[2]]
  while (is.call(target)) target <- target[[2]]
  parts <- as.list(code)
  c(as.character(target), unlist(lapply(parts[vapply(parts, is.call, NA)], assigned_names)))
}
