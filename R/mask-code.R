# *Placed code*: one of R's own functions, run as gpu_run() runs the user's.
#
# lm(), glm() and density() are mostly R code that checks arguments, words warnings and shapes the
# result, and that code changes between versions of R. So gpuvec runs it as it is. Only two things
# differ: its calls on long vectors get their wrappers, and its compiled *routines* get versions.
#
#   lm.fit(x, y)      is.finite(), `-`      the placing wrappers of R/mask-place.R
#                     .Call(C_Cdqrls, ...)  device_least_squares(), or else R's routine
#
# Each step is an attempt, so whatever the device declines, R does, with its own conditions.
#
# The wrapper decides in the function's own frame, and then makes a mask the parent of that frame
# until it returns. So match.call(), substitute() and errors see the user's call. A generic's
# wrapper *lends* the wrappers of its methods to R's table of S3 methods while it runs.
#
# Under with_gpu(), the first function that meets an array *wakes* placing, until the outermost one
# returns. Its arguments lose their class, so a fit holds bare handles under every door.

# - `enters`: for which `data` of the record. "long": those that are long or hold handles.
#   "handles": only the latter. "named": the function evaluates its arguments elsewhere, so the
#   variables that its call names stand in for them.
# - `cost`: about what R takes for each cell, in nanoseconds.
# - `uploads`: the long vectors among the data go to the device once, at the start.
# - `class`: what becomes of the class gpu_array. "dropped"; "restored" on the result; or "kept",
#   for a function that evaluates the user's code on its data.
# - `unless`: takes the frame, and gives the reason for leaving a call to R, or NULL.
code_rule <- function(enters = "long", cost = 20, uploads = FALSE, class = "dropped",
                      unless = NULL) {
  mget(names(formals()))
}

# The body of a wrapper. Its frame forces the data, so that their errors name the user's call.
code_test <- function(record, compiled) {
  force_one <- function(name) bquote(if (!missing(.(name))) .(name))
  enter <- as.call(
    list(call("$", the$namespace, quote(enter_code)), record$name, quote(environment()))
  )
  as.call(c(
    quote(`{`), lapply(lapply(record$data, as.name), force_one),
    call("if", enter, quote(.code), compiled)
  ))
}

# Saved wrappers call this by name, so it must stay. Returns whether `.code` is now to run.
enter_code <- function(name, frame) {
  rule <- records[[name]]$placed_code
  if (is.null(rule) || is_attempt()) {
    return(FALSE)
  }
  data <- given_arguments(c(records[[name]]$data, character()), frame)
  found <- cpp_holdings(
    if (rule$enters == "named") named_data(frame) else with_formula_variables(data)
  )
  is_entered <- is_worth_entering(rule, found, frame)
  if (is_entered) start_code(name, rule, data, frame)
  is_entered
}

start_code <- function(name, rule, data, frame) {
  is_outermost <- is.null(the$code)
  leave <- as.call(list(leave_code, frame, parent.env(frame), is_outermost, quote(returnValue())))
  add_exit(frame, call("if", leave, quote(return(.code))))
  if (is_outermost) the$code <- list2env(list(restores_class = rule$class == "restored"))
  # Placed code reaches these through generics that have no wrapper there.
  lend_method("model.frame.default", "stats", frame)
  lend_method("as.data.frame.matrix", "base", frame)
  wake_code(cpp_holdings(data))
  for (argument in if (rule$class != "kept") names(data)) {
    place_argument(argument, data[[argument]], rule$uploads, name, frame)
  }
  f <- r_function(name)
  parent.env(frame) <- code_mask(environment(f))
  do.call(delayedAssign, list(".code", adapted_parts(f)$body, frame, frame))
}

# A compact sequence of this length stands for data that may be of any size.
unknown_size <- 2^50

variables_named <- function(names, home) {
  lapply(names, function(name) {
    owner <- cpp_owner_of(name, home)
    is_unknown <- name == "..." || (!is.null(owner) && cpp_is_delayed(name, owner))
    if (is_unknown) seq_len(unknown_size) else cpp_peek(name, home)
  })
}

with_formula_variables <- function(data) {
  home <- if (inherits(data$formula, "formula")) environment(data$formula)
  names <- if (is.environment(home)) setdiff(all.vars(data$formula), c(names(data$data), "."))
  c(data, variables_named(names, home))
}

# A formula that was made elsewhere, and data that a function makes, may be of any size.
named_data <- function(frame) {
  asked <- function(f, ...) do.call(f, list(...), envir = frame)
  values <- variables_named(all.vars(asked(sys.call)), asked(parent.frame))
  made <- all.names(asked(substitute, quote(data)))[1]
  is_made <- is.call(asked(substitute, quote(data))) && !made %in% c("$", "[", "[[", "subset")
  formulas <- Filter(function(x) inherits(x, "formula"), values)
  c(
    list(seq_len(unknown_size))[is_made], values,
    lapply(formulas, function(formula) with_formula_variables(list(formula = formula)))
  )
}

is_worth_entering <- function(rule, found, frame) {
  is_bound <- found$cells == unknown_size || found$has_handles
  is_long <- all(rule$enters != "handles", cpp_is_placing(), found$cells >= least_placed())
  if (!is_bound && !is_long) {
    return(FALSE)
  }
  reason <- if (!is.null(rule$unless)) rule$unless(frame)
  if (!is.null(reason)) note_reason(reason)
  is.null(reason) && (is_bound || cpp_may_place(found$cells, rule$cost * found$cells))
}

# What the user has placed is worth the device, however short it is.
wake_code <- function(found) {
  scope <- the$code
  is_users <- found$has_arrays || (found$has_handles && !cpp_is_placing())
  scope$has_arrays <- any(scope$has_arrays, found$has_arrays)
  if (is_users && is.null(scope$has_begun)) {
    scope$has_begun <- !cpp_is_placing()
    if (scope$has_begun) cpp_begin_placing(0)
    cpp_lower_least_placed(found$fewest_rows)
  }
}

place_argument <- function(argument, value, uploads, name, frame) {
  is_wanted <- uploads && is_real(value) && length(value) >= least_placed() && !has_node(value)
  placed <- if (holds_resident(value)) {
    without_arrays(value)
  } else if (is_wanted) {
    attempt(name, NULL, length(value), function(.ctx) cpp_as_placed(value, value))
  }
  if (!is.null(placed)) assign_keeping_code(argument, placed, frame)
}

# `x` with each gpu_array in it as a placed handle.
without_arrays <- function(x) {
  if (typeof(x) == "list") {
    if (holds_resident(x) && !is_sparse(x)) map_items(x, without_arrays) else x
  } else if (is_resident(x) && typeof(x) %in% number_types) {
    cpp_as_placed(x, x)
  } else {
    x
  }
}

with_arrays <- function(x) {
  if (is.data.frame(x)) {
    as_gpu_frame(x)
  } else if (is.list(x) && !is.object(x)) {
    map_items(x, with_arrays)
  } else {
    classed_if_placed(x)
  }
}

# Returns whether `.code` has a value to return in place of `value`.
leave_code <- function(frame, home, is_outermost, value) {
  force(value)
  parent.env(frame) <- home
  if (exists(".code", frame, inherits = FALSE)) rm(".code", envir = frame)
  if (!is_outermost) {
    return(FALSE)
  }
  scope <- the$code
  the$code <- NULL
  cpp_lower_least_placed(Inf)
  if (isTRUE(scope$has_begun)) {
    on.exit(cpp_end_placing())
    settle_statement()
  }
  is_changed <- scope$restores_class && isTRUE(scope$has_arrays) &&
    (is.list(value) || is_numbers(value))
  if (is_changed) frame$.code <- with_arrays(value)
  is_changed
}

# Saved wrappers call this by name, so it must stay.
lend_methods <- function(generic, frame) {
  for (name in the$lent_methods[[generic]]) lend_method(name, records[[generic]]$package, frame)
}

# Until the function of `frame` returns. `package` is the generic's.
lend_method <- function(name, package, frame) {
  own <- r_function(name)
  table <- asNamespace(package)[[".__S3MethodsTable__."]]
  if (!is.null(own) && identical(get0(name, table, inherits = FALSE), own)) {
    add_exit(frame, as.call(list(assign, name, own, table)))
    assign(name, code_wrapper(own, records[[name]], cpp_is_placing()), table)
  }
}

lending_test <- function(record, body) {
  lend <- call("$", the$namespace, quote(lend_methods))
  call("{", as.call(list(lend, record$name, quote(environment()))), body)
}

code_wrapper <- function(f, record, is_placing = TRUE) {
  if (is_placing) placing_wrapper(f, record) else reach_package_function(f, record)
}
