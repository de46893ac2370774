# Translates R code into the body of a compiled loop.
#
# translate() walks the code once, in the order in which R would evaluate it, and adds lines as it
# goes. A call becomes one of four things:
#
#   qnorm(0.975)      a known value, if the function is pure and all its arguments are known
#   if (a) b else c   what the handler for that *construct* makes of the code
#   sum(x)            what the function's *rule* makes of the arguments' values
#   step(x)           the body of the user's function, written out in a scope of its own
#
# Some rules are just *definitions*: R code that is written out likewise, as median() is.
#
# The body need not handle every case. Where R would raise an error, or do something rare, it only
# has to fail, and R runs that iteration. Code that can never work is refused instead.

# The rules, by the names of R's functions. R/loop-rules.R fills it.
loop_rules <- new.env(parent = emptyenv())

# `reason` completes "It cannot be compiled, because".
refuse <- function(reason, remedy = NULL) {
  stop(structure(
    list(message = reason, call = NULL, code = unit$call, remedy = remedy),
    class = c("gpuvec_refusal", "condition")
  ))
}

refuse_dependence <- function(name) {
  refuse(
    sprintf("an iteration may read what another has left in `%s`", name),
    "Let each iteration write only its own elements, or add to a total."
  )
}

# No path goes on from here.
dead_end <- function() {
  stop(structure(list(message = "", call = NULL), class = c("gpuvec_dead_end", "condition")))
}

# Whether a path goes on after the lines that `expr` adds.
goes_on <- function(expr) {
  tryCatch(is.null(force(expr)) || TRUE, gpuvec_dead_end = function(condition) FALSE)
}

fail_here <- function(kind = "fails", guess = NULL) {
  require_that(constant(0L), kind, guess)
  dead_end()
}

# `parent` is the scope around it, and `home` the known environment around that. Definitions have
# neither.
new_scope <- function(parent = NULL, home = parent$home) {
  list2env(
    list(vars = list(), parent = parent, home = home, depth = length(unit$regions)),
    parent = emptyenv()
  )
}

translate <- function(code, scope, is_used = TRUE) {
  if (is.name(code)) {
    return(read_variable(as.character(code), scope))
  }
  if (!is.call(code)) {
    return(known(code))
  }
  outer <- unit$call
  on.exit(unit$call <- outer)
  if (!is.null(scope$home)) unit$call <- code
  callee <- find_callee(code[[1]], scope)
  construct <- callee$rule$construct
  if (!is.null(construct)) {
    return(construct(code, scope, is_used))
  }
  call_function(callee, promises_in(code, scope), is_used, is_charged = !is.null(scope$home))
}

read_variable <- function(name, scope) {
  while (is.null(scope$vars[[name]]) && !is.null(scope$parent)) scope <- scope$parent
  binding <- scope$vars[[name]]
  if (!is.null(binding)) {
    return(defined_value(resolved(binding), name, scope))
  }
  if (is.null(scope$home)) {
    return(known(get(name, the$namespace)))
  }
  if (isTRUE(scope$is_frame) && name %in% unit$assigned) refuse_dependence(name)
  existing_value(outer_variable(name, scope$home), name)
}

defined_value <- function(x, name, scope) {
  kind <- if (isTRUE(scope$is_frame)) "dependent" else "fails"
  if (x$kind == "absent") fail_here(kind)
  if (!is.null(x$is_defined)) {
    require_that(x$is_defined, kind)
    x$is_defined <- NULL
  }
  x
}

existing_value <- function(x, name) {
  if (inherits(x$value, "gpuvec_no_value")) {
    switch(class(x$value)[1],
      absent = refuse(sprintf("`%s` has no value", name), "Define it before the loop."),
      active = refuse(sprintf("`%s` is an active binding", name), "Copy it to a variable."),
      refuse(
        sprintf("the argument `%s` is not yet evaluated, and may have effects", name),
        sprintf("Call `force(%s)` before the loop.", name)
      )
    )
  }
  x
}

# A list with the function as a `value`, and its `rule` and its `name` if it has one.
find_callee <- function(head, scope) {
  if (is.call(head)) {
    return(callee_for(translate(head, scope), function_name_in(as.call(list(head)))))
  }
  if (is.function(head)) {
    return(callee_for(known(plain_function(head))))
  }
  name <- as.character(head)
  f <- find_function(name, scope)
  if (is.null(f)) {
    callee_in_definition(name)
  } else if (is.null(scope$home)) {
    callee_for(f)
  } else {
    callee_for(f, name, scope$home)
  }
}

# A definition calls R's functions, other definitions, and rules and handlers by their own names.
callee_in_definition <- function(name) {
  if (exists(name, loop_rules, inherits = FALSE)) {
    return(list(value = known(function_of_r(name)), name = name, rule = loop_rules[[name]]))
  }
  f <- the$namespace[[name]]
  rule <- if (startsWith(name, "loop_")) {
    list(apply = f)
  } else if (name == "classed_result") {
    list(construct = translate_classed_result)
  }
  list(value = known(f), rule = rule)
}

find_function <- function(name, scope) {
  binding <- resolved(scope$vars[[name]])
  if (!is.null(binding) && (binding$kind == "closure" || is.function(binding$value))) {
    binding
  } else if (!is.null(scope$parent)) {
    find_function(name, scope$parent)
  } else if (!is.null(scope$home)) {
    existing_value(outer_variable(name, scope$home, is_call = TRUE), name)
  }
}

callee_for <- function(x, name = NULL, home = known(unit$user_frame)) {
  if (is_known(x) && is.character(x$value)) refuse("a function is given by its name as text")
  if (x$kind != "closure" && !is.function(x$value)) refuse("it calls something that is no function")
  f <- x$value
  if (is.null(f) || is_inlined(f)) {
    return(list(value = x))
  }
  found <- rule_name(f, name)
  if (is.null(found)) refuse_function(name)
  if (!is.primitive(f)) require_no_method(f, found, home)
  list(value = x, name = found, rule = loop_rules[[found]])
}

require_no_method <- function(f, name, home) {
  if ("UseMethod" %in% all.names(body(f)) && pin(derive(has_users_method, home, known(name)))) {
    refuse(paste(label_for(name), "has a method of your own"))
  }
}

fit_classes <- c("aov", "glm", "lm", "summary.glm", "summary.lm")

has_users_method <- function(home, generic) {
  is_users_own <- function(name) {
    owner <- cpp_owner_of(name, home)
    !is.null(owner) && !is_package(owner)
  }
  any(vapply(paste(generic, c(implicit_classes, fit_classes), sep = "."), is_users_own, NA))
}

is_inlined <- function(f) {
  is_users(f, unit$user_frame)
}

refuse_function <- function(name) {
  label <- if (is.null(name)) "its function" else label_for(name)
  if (isTRUE(name %in% c("cat", "message", "print", "setTxtProgressBar", "writeLines"))) {
    # Within a branch, as a report of progress is, it is left to R with its iteration.
    unit$goes_past_failures <- TRUE
    if (length(unit$regions) > 0) fail_here()
    refuse("a kernel cannot print", "Print the results after the loop.")
  }
  if (identical(name, "<<-")) {
    refuse("`<<-` changes what other iterations see", "Return the value instead.")
  }
  refuse(
    paste(label, "has no rule for compiled loops"),
    "Call it before the loop, or write it in terms of those in ?`gpuvec-loops`."
  )
}

# The arguments of a call, with dots spread out. A gap is NULL.
promises_in <- function(code, scope) {
  arguments <- as.list(code)[-1]
  if (length(arguments) > 1 &&
        any(c("<-", "=") %in% all.names(as.expression(lapply(arguments[-1], outside_functions))))) {
    refuse("an argument assigns to a variable", "Assign it in a statement of its own.")
  }
  parts <- lapply(seq_along(arguments), function(k) {
    if (identical(arguments[[k]], quote(...))) {
      return(dots_in(scope))
    }
    promise <- if (!cpp_gaps(arguments[k])) new_promise(arguments[[k]], scope)
    stats::setNames(list(promise), names(arguments)[k])
  })
  c(list(), unlist(parts, recursive = FALSE))
}

# `code` without the parts that run in frames of their own.
outside_functions <- function(code) {
  if (missing(code) || !is.call(code) || is_call_of(code, c("function", "replicate"))) {
    NULL
  } else {
    as.call(c(code[[1]], lapply(as.list(code)[-1], outside_functions)))
  }
}

dots_in <- function(scope) {
  while (!is.null(scope) && is.null(scope$dots)) scope <- scope$parent
  if (is.null(scope)) {
    refuse("it uses the `...` of a function around the loop", "Name those arguments.")
  }
  scope$dots
}

new_promise <- function(code, scope) {
  promise <- delayed(function() force_promise(promise))
  promise$code <- code
  promise$scope <- scope
  promise$depth <- length(unit$regions)
  promise$context <- mget(c("running", "stack"), unit)
  promise
}

# One that has its value already.
kept_promise <- function(value) {
  list2env(list(value = value), parent = emptyenv())
}

# R evaluates an argument at its first use. If that is within a branch or a loop, the lines go
# before that *region*, where they run once and on every path.
force_promise <- function(promise) {
  if (isTRUE(promise$is_forcing)) refuse("an argument's default refers to itself")
  if (any(c("<-", "=") %in% all.names(outside_functions(promise$code)))) {
    refuse("an argument assigns to a variable", "Assign it in a statement of its own.")
  }
  promise$is_forcing <- TRUE
  outer <- mget(c("regions", "running", "stack"), unit)
  on.exit(list2env(outer, unit))
  list2env(promise$context, unit)
  evaluate <- function() bindable(translate(promise$code, promise$scope), copies = FALSE)
  if (length(outer$regions) <= promise$depth) {
    return(evaluate())
  }
  region <- outer$regions[[promise$depth + 1L]]
  unit$regions <- outer$regions[seq_len(promise$depth)]
  if (identical(region$scope, promise$scope)) require_unchanged(all.vars(promise$code), region)
  in_block(region$before, evaluate_early(evaluate))
}

require_unchanged <- function(names, region) {
  is_same <- function(name) cpp_is_same_object(region$vars[[name]], region$scope$vars[[name]])
  if (!all(vapply(names, is_same, NA))) {
    refuse("an argument's default reads a variable that has changed")
  }
}

evaluate_early <- function(evaluate) {
  draws <- unit$draw_sites
  if (!goes_on(value <- evaluate())) refuse("an argument that may go unused would fail")
  if (unit$draw_sites > draws && unit$source != "own") {
    refuse(
      "an argument draws, and is first used in a branch or a loop", "Assign it to a variable first."
    )
  }
  value
}

# Evaluates `expr`, whose lines may run any number of times.
in_region <- function(scope, expr) {
  outer <- unit$regions
  region <- list(before = nested_block(), scope = scope, vars = scope$vars)
  unit$regions <- c(outer, list(region))
  # After a return() that may have been taken, the rest of the function is within it too.
  on.exit(if (!isTRUE(scope$may_have_left)) unit$regions <- outer)
  expr
}

call_function <- function(callee, promises, is_used = TRUE, is_charged = TRUE) {
  if (is.null(callee$rule)) {
    if (is_charged) charge(500)
    return(call_closure(callee$value, promises, is_used))
  }
  if (!is.null(callee$rule$construct)) refuse("it passes a part of R's syntax as a function")
  if (is_charged) charge(cost_in_r(callee))
  values <- argument_values(callee, promises)
  hoisted <- if (isTRUE(callee$rule$is_pure)) hoist(callee, values)
  if (!is.null(hoisted)) {
    return(hoisted)
  }
  if (is.null(callee$rule$apply)) {
    refuse(paste(
      label_for(callee$name), "can be compiled only on values that are the same in every iteration"
    ))
  }
  simplified(do.call(callee$rule$apply, values, quote = TRUE))
}

gap <- c(known(NULL), is_gap = TRUE)

# In the order in which R's function evaluates them, which matters if they draw.
argument_values <- function(callee, promises) {
  turns <- seq_along(promises)
  f <- callee$value$value
  if (length(promises) > 1 && !is.primitive(f) && !is.null(callee$name)) {
    matched <- matched_places(f, promises)
    first <- intersect(records[[callee$name]]$first, names(matched))
    turns <- unlist(matched[union(first, names(matched))], use.names = FALSE)
  }
  for (k in turns) promises[[k]] <- argument_value(promises[[k]])
  promises
}

# One that no function of the user's has been given is read once, and so need not be stored.
argument_value <- function(promise) {
  if (is.null(promise)) {
    gap
  } else if (is.null(promise$value) && !isTRUE(promise$is_shared)) {
    translate(promise$code, promise$scope)
  } else {
    resolved(promise)
  }
}

# For each formal that is given, the places of its arguments.
matched_places <- function(f, promises) {
  call <- as.call(c(quote(f), stats::setNames(as.list(seq_along(promises)), names(promises))))
  as.list(match.call(f, call, expand.dots = FALSE))[-1]
}

# The known result of a pure function, or NULL.
hoist <- function(callee, values) {
  is_usable <- function(x) is_known(x) && is_hoistable(x$value)
  if (!all(vapply(values, is_usable, NA))) {
    return(NULL)
  }
  if (!callee$name %in% shape_functions) {
    if (callee$name %in% c("[", "[[") && is_distant(values[[1]]$value)) return(NULL)
    values <- lapply(values, on_host_for_hoisting)
  }
  result <- unless_noisy(do.call(derive, c(callee$value$value, values), quote = TRUE))
  if (is.null(result)) unit$is_particular <- TRUE
  if (is.null(result) && is.null(callee$rule$apply)) fail_here()
  # A signature settles these, so a branch on one is no branch.
  if (callee$name %in% c("is.matrix", "is.null", "is.numeric")) result$slot <- NULL
  result
}

is_distant <- function(x) {
  is_numbers(x) && has_node(x)
}

# One call in R on a long vector could take longer than all of a short loop's calls on the device.
on_host_for_hoisting <- function(x) {
  is_checked <- is.finite(unit$longest_hoisted) && is.atomic(x$value) && length(x$value) != 1 &&
    !is.null(x$value)
  if (is_checked && pin(derive(`>=`, derive(length, x), known(unit$longest_hoisted)))) {
    refuse("its vectors are long enough for the device one call at a time")
  }
  if (is_gpu(x$value)) unit$reads_arrays <- TRUE
  if (is_gpu(x$value)) derive(as_host, x) else x
}

# These read no element of an array.
shape_functions <- c(
  "$", "dim", "is.matrix", "is.null", "is.numeric", "length", "names", "NCOL", "ncol", "NROW",
  "nrow"
)

# Another class may have methods with effects.
is_hoistable <- function(value) {
  usual <- c("data.frame", "factor", "gpu_array", "ordered", "table", "tbl", "tbl_df")
  !is.function(value) && !is.environment(value) && all(oldClass(value) %in% c(usual, fit_classes))
}

call_closure <- function(x, promises, is_used = TRUE) {
  force(promises)
  f <- if (x$kind == "closure") x$f else x$value
  code <- body(f)
  if (any(vapply(unit$running, identical, NA, code))) {
    refuse("it is recursive", "Write the recursion as a loop.")
  }
  home <- if (is_known(x) && is_inlined(f)) derive(home_of_function, x) else x$scope$home
  if (!is.null(home) && is.null(home$slot)) refuse("a function is part of the code itself")
  scope <- new_scope(x$scope, home)
  outer <- mget(c("regions", "running", "stack"), unit)
  on.exit(list2env(outer, unit))
  unit$running <- c(unit$running, list(code))
  unit$stack <- c(unit$stack, list(unit$call, code))
  bind_arguments(scope, f, promises)
  if (!"return" %in% all.names(code)) {
    return(translate(code, scope, is_used))
  }
  scope$exit <- new_join(scope)
  scope$is_used <- is_used
  goes_on(leave_function(scope, translate(code, scope, is_used)))
  or_null(land(scope$exit))
}

home_of_function <- function(f) {
  environment(f)
}

or_null <- function(value) {
  if (is.null(value)) known(NULL) else value
}

# The value that an edge brings to a join.
edge_value <- function(value, is_used) {
  if (!is_used) discard(value)
  if (is_used) value
}

leave_function <- function(scope, value) {
  leave_for(scope$exit, edge_value(value, scope$is_used))
}

bind_arguments <- function(scope, f, promises) {
  formals <- formals(f)
  matched <- matched_places(f, promises)
  for (promise in Filter(Negate(is.null), promises)) promise$is_shared <- TRUE
  if ("..." %in% names(formals)) {
    places <- matched[["..."]]
    scope$dots <- promises[as.integer(places)]
  }
  scope$missing <- character()
  for (name in setdiff(names(formals), "...")) {
    given <- if (!is.null(matched[[name]])) promises[[matched[[name]]]]
    if (is.null(given)) scope$missing <- c(scope$missing, name)
    has_default <- !cpp_gaps(as.list(formals[name]))
    scope$vars[[name]] <- if (!is.null(given)) {
      given
    } else if (has_default) {
      new_promise(formals[[name]], scope)
    } else {
      absent
    }
  }
  scope$formals <- scope$vars
  scope$defaults <- formals
}

# Calls one of gpuvec's definitions on values.
call_definition <- function(f, ...) {
  call_closure(known(f), lapply(list(...), function(x) kept_promise(bindable(x, copies = FALSE))))
}

# The same for a function of the user's, given as a value.
call_value <- function(callee, ...) {
  call_function(callee, lapply(list(...), function(x) kept_promise(bindable(x, copies = FALSE))))
}
