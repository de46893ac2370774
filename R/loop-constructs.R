# R's syntax in compiled loops. A handler takes the call, its scope, and whether its value is used.

translate_block <- function(code, scope, is_used) {
  value <- known(NULL)
  for (k in seq_along(code)[-1]) {
    discard(value)
    value <- translate(code[[k]], scope, is_used && k == length(code))
  }
  value
}

translate_first <- function(code, scope, is_used) {
  if (length(code) == 1) known(NULL) else translate(code[[2]], scope, is_used)
}

translate_quietly <- function(code, scope, is_used) {
  if (length(code) != 2) refuse("it silences only some warnings")
  outer <- unit$is_quiet
  on.exit(unit$is_quiet <- outer)
  unit$is_quiet <- TRUE
  translate(code[[2]], scope, is_used)
}

# Only the guarded code is translated. R runs any iteration that fails or warns, handlers and all.
translate_try <- function(code, scope, is_used) {
  code <- match.call(function(expr, ...) NULL, code)
  if (is.null(code[["expr"]]) || "<<-" %in% all.names(code)) {
    refuse("it guards no code, or uses `<<-`")
  }
  unit$goes_past_failures <- TRUE
  translate(code[["expr"]], scope, is_used)
}

translate_try_catch <- function(code, scope, is_used) {
  classes <- setdiff(names(match.call(tryCatch, code))[-1], c("expr", "error"))
  if (!all(classes %in% c("condition", "message", "warning"))) {
    refuse("it has `finally`, or a handler for a class of your own")
  }
  outer <- unit$is_quiet
  on.exit(unit$is_quiet <- outer)
  if (length(classes) > 0) list2env(list(is_quiet = FALSE, catches_warnings = TRUE), unit)
  translate_try(code, scope, is_used)
}

# No value of a compiled iteration has come from a failure.
loop_inherits <- function(x, what) {
  failures <- c("condition", "error", "simpleError", "simpleWarning", "try-error", "warning")
  if (!all(pin(what) %in% failures)) refuse("it asks for a class other than an error's")
  known(is_known(x) && inherits(x$value, what$value))
}

translate_qualified <- function(code, scope, is_used) {
  package <- as.character(code[[2]])
  if (!isNamespaceLoaded(package)) refuse(sprintf("the package %s is not loaded", package))
  known(getExportedValue(package, as.character(code[[3]])))
}

translate_function <- function(code, scope, is_used) {
  list(
    kind = "closure", f = as.function(c(as.list(code[[2]]), list(code[[3]])), emptyenv()),
    scope = scope
  )
}

translate_missing <- function(code, scope, is_used) {
  name <- as.character(code[[2]])
  binding <- scope$formals[[name]]
  is_passed_on <- is.environment(binding) && is.name(binding$code) &&
    as.character(binding$code) %in% binding$scope$missing && !name %in% scope$missing
  if (is.null(binding) || is_passed_on || !cpp_is_same_object(binding, scope$vars[[name]])) {
    refuse("it is not clear whether the argument is missing")
  }
  known(name %in% scope$missing)
}

# The variables that `code` assigns: `all`, those assigned `whole`, and those assigned `into`.
assigned_in <- function(code) {
  found <- list(whole = character(), into = character())
  visit <- function(code) {
    head <- if (is.name(code[[1]])) as.character(code[[1]]) else ""
    if (head %in% c("<-", "=", "for") && length(code) > 2) {
      part <- if (is.call(code[[2]])) "into" else "whole"
      found[[part]] <<- union(found[[part]], root_of_target(code[[2]]))
    }
    for (k in if (!head %in% c("function", "replicate")) seq_along(code)) {
      if (is.call(code[[k]])) visit(code[[k]])
    }
  }
  if (is.call(code)) visit(code)
  c(found, list(all = union(found$whole, found$into)))
}

root_of_target <- function(target) {
  while (is.call(target) && length(target) > 1) target <- target[[2]]
  as.character(target)[1]
}

translate_assignment <- function(code, scope, is_used) {
  charge(20)
  name <- root_of_target(code[[2]])
  if (!is.null(scope$totals[[name]])) {
    return(add_to_total(scope$totals[[name]], code, scope, is_used))
  }
  if (!is.null(scope$collections[[name]])) {
    return(collect_value(scope$collections[[name]], code[[3]], scope))
  }
  value <- translate(code[[3]], scope)
  if (!is.call(code[[2]])) {
    return(bind_variable(scope, name, bindable(value)))
  }
  if (is_used || isTRUE(value$is_mutable)) value <- bindable(value)
  changed <- replaced_value(code[[2]], value, scope)
  if (is.null(changed$target)) {
    bind_variable(
      scope, name, if (is_owned_by(changed, list(scope, name))) changed else bindable(changed)
    )
  }
  if (is_used) value else known(NULL)
}

bind_variable <- function(scope, name, value) {
  scope$vars[[name]] <- value
  if (!is.null(scope$marks[[name]])) move_to(scope$marks[[name]], constant(1L))
  value
}

# The new value of the variable at the root of `target`, as in `s$x[i] <- value`.
replaced_value <- function(target, value, scope) {
  if (!is.call(target)) {
    return(value)
  }
  if (!is.name(target[[1]])) refuse("it assigns through a qualified name")
  inner <- target[[2]]
  name <- paste0(as.character(target[[1]]), "<-")
  callee <- find_callee(as.name(name), scope)
  if (is.null(callee$rule)) refuse("it assigns through a function of your own")
  if (is.call(inner) && any(vapply(all.names(inner), is_sampler_name, NA))) {
    refuse("the target of an assignment draws")
  }
  x <- translate(inner, scope)
  if (name == "$<-") target[[3]] <- as.character(target[[3]])
  subscripts <- argument_values(list(), promises_in(target[-2], scope))
  if (name %in% c("[<-", "[[<-")) {
    subscripts$owner <- list(scope, if (is.name(inner)) as.character(inner) else "*tmp*")
  }
  changed <- do.call(callee$rule$apply, c(list(x), subscripts, list(value = value)), quote = TRUE)
  replaced_value(inner, changed, scope)
}

# A register that is 0 or 1, where R needs TRUE or FALSE.
truth_of <- function(x) {
  x <- as_arithmetic(as_single(x))
  truth <- if (x$type == logical_type) x$reg else op("to_logical", x$reg)
  require_that(op("differ", truth, constant(NA)))
  truth
}

# NA unless the code alone decides it.
literal_truth <- function(x) {
  is_plain <- is_literal(x) && (is.logical(x$value) || is.numeric(x$value)) && length(x$value) == 1
  if (is_plain) as.logical(x$value) else NA
}

translate_if <- function(code, scope, is_used) {
  charge(20)
  test <- translate(code[[2]], scope)
  yes <- function() translate(code[[3]], scope, is_used)
  no <- function() if (length(code) > 3) translate(code[[4]], scope, is_used) else known(NULL)
  truth <- literal_truth(test)
  if (!is.na(truth)) {
    return(if (truth) yes() else no())
  }
  choose_path(list(truth_of(test)), list(yes, no), code, scope, is_used)
}

# Takes the path of the first of the `conditions` that holds, or else the last path.
choose_path <- function(conditions, paths, code, scope, is_used) {
  force(conditions)
  join <- new_join(scope)
  in_region(scope, {
    force_reassigned(assigned_in(code)$all, scope)
    vars <- scope$vars
    for (k in seq_along(paths)) {
      otherwise <- new_label()
      if (k <= length(conditions)) add_code("jump_unless", otherwise, conditions[[k]])
      scope$vars <- vars
      in_block(nested_block(), goes_on(leave_for(join, edge_value(paths[[k]](), is_used))))
      add_code("label", otherwise)
    }
  })
  or_null(land(join))
}

# A join needs the value that an argument had before.
force_reassigned <- function(names, scope) {
  for (binding in scope$vars[intersect(names, names(scope$vars))]) {
    if (is.environment(binding) && !is.null(binding$code)) resolved(binding)
  }
}

# `&&` and `||`, whose second operand runs unless the first is `decisive`.
translate_either <- function(decisive) {
  force(decisive)
  function(code, scope, is_used) {
    charge(30)
    first <- translate(code[[2]], scope)
    if (identical(literal_truth(first), decisive)) {
      return(known(decisive))
    }
    as_logical <- function(x) op("to_logical", as_arithmetic(as_single(x), double_type)$reg)
    second <- function() {
      x <- translate(code[[3]], scope)
      if (!is.na(literal_truth(first)) && !is.na(literal_truth(x))) {
        return(known(literal_truth(x)))
      }
      typed_scalar(
        logical_type, op(if (decisive) "logical_or" else "logical_and", truth, as_logical(x))
      )
    }
    truth <- as_logical(first)
    if (!is.na(literal_truth(first))) {
      return(second())
    }
    choose_path(
      list(op("same", truth, constant(decisive))), list(function() known(decisive), second), code,
      scope, TRUE
    )
  }
}

translate_switch <- function(code, scope, is_used) {
  charge(60)
  x <- translate(code[[2]], scope)
  arms <- as.list(code)[-(1:2)]
  # An empty arm falls through to the next.
  path_to <- function(k) {
    k <- which(seq_along(arms) >= k & !cpp_gaps(arms))[1]
    function() if (is.na(k)) known(NULL) else translate(arms[[k]], scope, is_used)
  }
  cases <- switch_cases(arms, as_numbers(x)$type == text_type)
  if (is_literal(x) && is.character(x$value) && length(x$value) == 1) {
    return(path_to(cases$arms[match(x$value, cases$values, length(cases$arms))])())
  }
  conditions <- switch_conditions(as_single(x), cases$values)
  choose_path(conditions, lapply(cases$arms, path_to), code, scope, is_used)
}

# The `values` that choose an arm, and those `arms`, with the default last.
switch_cases <- function(arms, is_text) {
  if (!is_text) {
    return(list(values = seq_along(arms), arms = c(seq_along(arms), Inf)))
  }
  labels <- or_blank(names(arms), length(arms))
  is_named <- nzchar(labels)
  if (sum(!is_named) > 1) refuse("switch() has several defaults")
  list(values = labels[is_named], arms = c(which(is_named), c(which(!is_named), Inf)[1]))
}

switch_conditions <- function(x, cases) {
  if (x$type != text_type) x <- typed_scalar(integer_type, op("as_count", real_in(x)))
  require_that(op("differ", x$reg, constant(NA)))
  lapply(cases, function(case) op("same", x$reg, as_numbers(known(case))$reg))
}

translate_return <- function(code, scope, is_used) {
  if (is.null(scope$exit)) refuse("return() would leave the loop", "Put the body in a function.")
  leave_function(scope, translate_first(code, scope, scope$is_used))
  scope$may_have_left <- TRUE
  dead_end()
}

translate_leaving <- function(way) {
  force(way)
  function(code, scope, is_used) {
    join <- scope$loop[[way]]
    if (is.null(join)) refuse("the loop may end early, so its iterations are not independent")
    leave_for(join)
    dead_end()
  }
}

# begin() starts a turn, and may leave for the join that it is given. end() ends one.
translate_loop <- function(code, scope, begin, end = function() NULL, turns = Inf) {
  assigned <- lapply(assigned_in(code), setdiff, scope$fixed)
  outer <- scope$loop
  on.exit(scope$loop <- outer)
  ways <- scope$loop <- list(exit = new_join(scope), again = new_join(scope))
  in_region(scope, {
    force_reassigned(assigned$all, scope)
    loop <- open_loop(scope, assigned)
    start <- new_label()
    add_code("label", start)
    before <- unit$work
    in_block(nested_block(), goes_on({
      charge(20)
      begin(ways$exit)
      discard(translate(code[[length(code)]], scope, FALSE))
      leave_for(ways$again)
    }))
    close_loop(loop, scope, goes_on(land(ways$again)))
    end()
    close_turn(start, before, turns)
  })
  land(ways$exit)
  known(NULL)
}

leave_unless <- function(condition, join) {
  leaves <- new_label()
  stays <- new_label()
  add_code("jump_unless", leaves, condition)
  add_code("jump", stays)
  add_code("label", leaves)
  leave_for(join)
  add_code("label", stays)
}

translate_while <- function(code, scope, is_used) {
  translate_loop(code, scope, function(exit) {
    test <- translate(code[[2]], scope)
    if (!isTRUE(literal_truth(test))) leave_unless(truth_of(test), exit)
  })
}

translate_repeat <- function(code, scope, is_used) {
  translate_loop(code, scope, function(exit) NULL)
}

translate_for <- function(code, scope, is_used) {
  range <- as_numbers(bindable(translate(code[[3]], scope)), may_be_null = TRUE)
  name <- as.character(code[[2]])
  if (range$type > text_type) range[c("type", "least")] <- text_type
  if (range$least == 0) range$least <- min(range$type, logical_type)
  size <- size_of(range)
  position <- copy_of(constant(0L))
  # With no turn, R leaves the variable NULL.
  bind_variable(scope, name, absent)
  begin <- function(exit) {
    leave_unless(op("below", position, size_register(size)), exit)
    bind_variable(scope, name, new_scalar(range, copy_of(element_of(range, position))))
  }
  translate_loop(
    code[-3], scope, begin, function() increment(position),
    if (is_literal(size)) size$value else Inf
  )
}

translate_stop <- function(code, scope, is_used) {
  fail_here()
}

translate_warning <- function(code, scope, is_used) {
  if (is_used) refuse("the value of warning() is used")
  warn_if(constant(1L))
  known(NULL)
}

translate_stopifnot <- function(code, scope, is_used) {
  if (any(names(code) %in% c("exprs", "exprObject", "local"))) refuse("stopifnot() has an option")
  for (test in as.list(code)[-1]) {
    x <- translate(test, scope)
    if (is_literal(x) && isTRUE(x$value)) next
    x <- as_numbers(x)
    require_that(op("same", tag_of(x), constant(logical_type)))
    each_position(size_of(x), function(k) {
      require_that(op("same", convert(element_of(x, k), x$type, logical_type), constant(1L)))
    })
  }
  known(NULL)
}

translate_match_arg <- function(code, scope, is_used) {
  name <- if (length(code) == 2) as.character(code[[2]])[1] else "?"
  if (is.null(scope$defaults[[name]])) refuse("match.arg() has more than an argument's name")
  choices <- pin(translate(scope$defaults[[name]], scope))
  chosen <- unless_noisy(match.arg(pin(translate(code[[2]], scope)), choices))
  if (is.null(chosen)) fail_here() else known(chosen)
}
