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
# until it returns. So match.call(), substitute() and errors see the user's call. A generic's wrapper
# *lends* the wrappers of its methods to R's table of S3 methods while it runs.
#
# Under with_gpu(), the first function that meets an array *wakes* placing, until the outermost one
# returns. Its arguments lose their class, so a fit holds bare handles under every door.

# - `enters`: for which `data` of the record. "long": those that are long or hold handles.
#   "handles": only the latter. "always": any, as the function evaluates its arguments elsewhere.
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
  data <- if (!is.null(rule)) given_arguments(c(records[[name]]$data, character()), frame)
  found <- cpp_holdings(with_formula_variables(data))
  if (is.null(rule) || is_attempt() || !is_worth_entering(rule, found, frame)) {
    return(FALSE)
  }
  is_outermost <- is.null(the$code)
  leave <- as.call(list(leave_code, frame, parent.env(frame), is_outermost, quote(returnValue())))
  add_exit(frame, call("if", leave, quote(return(.code))))
  if (is_outermost) the$code <- list2env(list(restores_class = rule$class == "restored"))
  lend_methods("model.frame", frame)
  wake_code(found)
  for (argument in if (rule$class != "kept") names(data)) {
    place_argument(argument, data[[argument]], rule$uploads, name, frame)
  }
  f <- r_function(name)
  parent.env(frame) <- code_mask(environment(f))
  do.call(delayedAssign, list(".code", adapted_parts(f)$body, frame, frame))
  TRUE
}

# A variable that is still a promise may be long.
with_formula_variables <- function(data) {
  formula <- data$formula
  home <- if (inherits(formula, "formula")) environment(formula)
  variable <- function(name) {
    owner <- cpp_owner_of(name, home)
    if (!is.null(owner) && cpp_is_delayed(name, owner)) 1:max_length else cpp_peek(name, home)
  }
  names <- if (is.environment(home)) setdiff(all.vars(formula), c(names(data$data), "."))
  c(data, lapply(names, variable))
}

is_worth_entering <- function(rule, found, frame) {
  is_unknown <- rule$enters == "always" || found$cells == max_length
  is_long <- rule$enters == "long" && cpp_is_placing() && found$cells >= least_placed()
  if (!is_unknown && !is_long && !found$has_handles) {
    return(FALSE)
  }
  reason <- if (!is.null(rule$unless)) rule$unless(frame)
  if (!is.null(reason)) note_reason(reason)
  is.null(reason) &&
    (is_unknown || found$has_handles || cpp_may_place(found$cells, rule$cost * found$cells))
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
  for (name in the$lent_methods[[generic]]) {
    own <- r_function(name)
    table <- asNamespace(records[[generic]]$package)[[".__S3MethodsTable__."]]
    if (!is.null(own) && identical(get0(name, table, inherits = FALSE), own)) {
      add_exit(frame, as.call(list(assign, name, own, table)))
      assign(name, code_wrapper(own, records[[name]], cpp_is_placing()), table)
    }
  }
}

lending_test <- function(record, body) {
  lend <- call("$", the$namespace, quote(lend_methods))
  call("{", as.call(list(lend, record$name, quote(environment()))), body)
}

code_wrapper <- function(f, record, is_placing = TRUE) {
  if (is_placing) placing_wrapper(f, record) else reach_package_function(f, record)
}

# The functions that placed code reaches. Draws stay R's own, and so do calls of other functions.
code_names <- function() {
  if (is.null(the$code_names)) {
    is_reached <- function(record) {
      !record$draws && (record$name == "[<-" || is.null(record$lookup)) &&
        !placing_kind(record) %in% c("classed", "joins", "lends")
    }
    has_code <- unlist(eapply(records, function(record) !is.null(record$placed_code)))
    names <- union(placed_names(), c(names(which(has_code)), names(the$lent_methods)))
    the$code_names <- Filter(function(name) is_reached(records[[name]]), names)
  }
  the$code_names
}

# A namespace has one mask for all its functions. Any other `home` gets one for these `names`.
code_mask <- function(home, names = code_names()) {
  key <- if (isNamespace(home)) environmentName(home)
  mask <- if (!is.null(key)) the$code_masks[[key]]
  if (is.null(mask)) {
    mask <- new.env(parent = home)
    lapply(
      if (is.null(key)) intersect(names, code_names()) else code_names(), bind_in_code, mask, home
    )
    if (!is.null(key)) the$code_masks[[key]] <- mask
  }
  mask
}

bind_in_code <- function(name, mask, home) {
  meaning <- function() {
    f <- get0(name, home)
    own <- r_function(name)
    is_own <- is.function(f) && identical(unmasked(f), own)
    if (is_own || is.null(f)) code_wrapper(own, records[[name]]) else f
  }
  delayedAssign(name, meaning(), assign.env = mask)
}

# What `storage.mode(x) <- "double"` would otherwise fetch `x` for.
widened <- function(x) {
  is_whole <- (is.integer(x) || is.logical(x)) && has_node(x) && !is.factor(x)
  if (is_whole) cpp_as_placed(doubles_in(x), x) else x
}

# The functions of a family, which R's code takes from a list.
family_fields <- c(
  "aic", "dev.resids", "linkfun", "linkinv", "mu.eta", "valideta", "validmu", "variance"
)

# The `body` of `f` as placed code, and the names that it has `called`.
adapted_parts <- function(f) {
  if (is.null(the$adapted) || utils::numhash(the$adapted) > 500) {
    the$adapted <- utils::hashtab("address")
  }
  code <- body(f)
  if (is.null(utils::gethash(the$adapted, code))) {
    parts <- list(body = adapted_code(code), called = cpp_walk_code(list(code))$called)
    utils::sethash(the$adapted, code, parts)
  }
  utils::gethash(the$adapted, code)
}

adapted_code <- function(code) {
  if (!is.call(code)) {
    return(code)
  }
  head <- if (is.name(code[[1]])) as.character(code[[1]]) else ""
  for (k in setdiff(seq_along(code), if (head %in% c("<-", "=")) 2)) {
    if (is.call(code[[k]]) && !head %in% c("quote", "expression")) {
      code[[k]] <- adapted_code(code[[k]])
    }
  }
  adapted_call(code, head)
}

adapted_call <- function(code, head) {
  own <- function(name, ...) as.call(c(call("$", the$namespace, as.name(name)), ...))
  if (head == "$" && as.character(code[[3]]) %in% family_fields) {
    own("as_placed_code", code)
  } else if (head %in% routine_interfaces && deparse1(code[[2]]) %in% names(routine_versions)) {
    own("call_routine", deparse1(code[[2]]), as.list(code))
  } else if (head == "<-" && is_call_of(code[[2]], "storage.mode") &&
      identical(code[[3]], "double")) {
    call("{", call("<-", code[[2]][[2]], own("widened", code[[2]][[2]])), code)
  } else if (head == "c" && length(code) == 3 && is_blanks(code[[3]])) {
    own("padded_names", code[[2]], code[[3]][[3]])
  } else if (head == "::" && as.character(code[[3]]) %in% code_names()) {
    code[[3]]
  } else {
    if (head == "on.exit") code$add <- TRUE
    code
  }
}

is_blanks <- function(code) {
  is_head(code, "rep.int") && length(code) == 3 && identical(code[[2]], "")
}

# A fit's `effects` have a blank name for each row, which few programs read.
padded_names <- function(names, blanks) {
  pad <- function(names, blanks) c(names, rep.int("", blanks))
  if (blanks < large_length) {
    return(pad(names, blanks))
  }
  environment(pad) <- baseenv()
  deferred_names(pad, names, blanks, length(names) + blanks)
}

as_placed_code <- function(f) {
  if (typeof(f) != "closure" || !is.call(body(f))) {
    return(f)
  }
  f <- unmasked(f)
  parts <- adapted_parts(f)
  interpreted_function(c(formals(f), list(parts$body)), code_mask(environment(f), parts$called))
}
