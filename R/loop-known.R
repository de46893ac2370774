# The values that are the same in every iteration, and that R therefore works out itself.
#
# A *known* value is a literal, or the result of a step of the *prelude*: the look-up of an outer
# variable, or a pure call on other known values.
#
# > replicate(1e5, mean(rnorm(n)) > qnorm(0.95) / sqrt(n))
#
#   1: the frame    2: n, from 1    3: sqrt(2)    4: 1.64 / 3        and so on, for the functions
#
# Each launch runs the prelude again, and its results are the kernel's arguments. A translation
# serves for as long as each result has the same *signature*: its type and the like, but not its
# value, unless the translation has *pinned* that.

most_steps <- 2000

known <- function(value, slot = NULL) {
  list(kind = "known", value = value, slot = slot)
}

is_known <- function(x) {
  x$kind == "known"
}

is_literal <- function(x) {
  x$kind == "known" && is.null(x$slot)
}

is_one <- function(size) {
  is_literal(size) && size$value == 1
}

# `code` makes `value` from the `values` of the steps before it.
add_step <- function(code, value) {
  is_fixed <- is.null(value) || (is.character(value) && length(value) == 1)
  slot <- length(unit$steps) + 1L
  if (slot > most_steps) refuse("it is too long, with its functions written out")
  unit$steps[[slot]] <- list(
    code = code, signature = signature_of(value), pinned = if (is_fixed) list(value)
  )
  unit$values[slot] <- list(value)
  known(value, if (!is_fixed) slot)
}

# A function that a rule has just made must not keep that rule's values, so it can read none.
derive <- function(f, ...) {
  arguments <- list(...)
  if (typeof(f) == "closure" && !isNamespace(environment(f)) && !isS4(f)) {
    f <- as.function(c(formals(f), list(cpp_compiled_body(f))), the$namespace)
  }
  code <- as.call(c(f, lapply(arguments, code_for_known)))
  value <- eval(code, unit)
  is_varying <- !all(vapply(arguments, is_literal, NA))
  if (is_varying) add_step(code, value) else known(value)
}

code_for_known <- function(x) {
  if (!is.null(x$slot)) {
    as.call(list(.subset2, quote(values), x$slot))
  } else if (isTRUE(x$is_gap)) {
    substitute()
  } else {
    as.call(list(quote, x$value))
  }
}

# The value of `x`, on which the translation now depends.
pin <- function(x, what = "an argument") {
  if (!is_known(x)) refuse(paste(what, "differs between iterations"))
  if (!is.null(x$slot)) unit$steps[[x$slot]]$pinned <- list(x$value)
  if (is_gpu(x$value)) as_host(x$value) else x$value
}

pinned_flag <- function(x) {
  flag <- pin(x, "a flag")
  if (!is_flag(flag)) refuse("a flag is not TRUE or FALSE")
  flag
}

signature_of <- function(value) {
  if (is.function(value)) {
    return(if (typeof(value) == "closure" && !isNamespace(environment(value))) {
      list(formals(value), body(value))
    } else {
      value
    })
  }
  if (is.environment(value)) {
    return(oldClass(value))
  }
  found <- attributes(value)
  length <- if (is.list(value)) length(unclass(value)) else length(value) == 1
  list(
    typeof(value), length, names(found), length(found[["dim"]]), found[["class"]], found[["names"]],
    found[["dimnames"]]
  )
}

# The values of these steps, or NULL if one differs from what the translation assumed.
run_prelude <- function(steps, roots) {
  values <- vector("list", length(steps))
  for (slot in seq_along(steps)) {
    step <- steps[[slot]]
    value <- eval(step$code)
    is_same <- identical(signature_of(value), step$signature) &&
      (is.null(step$pinned) || identical(value, step$pinned[[1]]))
    if (!is_same) {
      return(NULL)
    }
    values[slot] <- list(value)
  }
  values
}

value_among <- function(x, values) {
  if (is.null(x$slot)) x$value else values[[x$slot]]
}

# A known value with nothing that would keep the user's data alive.
reference_to <- function(x) {
  if (is.null(x$slot)) x else known(NULL, x$slot)
}

# The variable `name`, as seen from the known environment `home`.
outer_variable <- function(name, home, is_call = FALSE) {
  key <- paste(home$slot, is_call, name)
  if (is.null(unit$outer[[key]])) {
    if (name %in% unit$assigned && pin(derive(meets_frame, home, known(name), unit$frame))) {
      refuse(sprintf("a function reads `%s`, which the loop assigns", name))
    }
    unit$outer[[key]] <- derive(read_outer, home, known(name), known(is_call))
  }
  unit$outer[[key]]
}

# Whether a look-up of `name` from `home` would find a variable of `frame`.
meets_frame <- function(home, name, frame) {
  owner <- cpp_owner_of(name, home)
  while (!identical(home, frame) && !identical(home, owner) && !identical(home, emptyenv())) {
    home <- parent.env(home)
  }
  identical(home, frame)
}

no_value <- function(cause) {
  structure(list(), class = c(cause, "gpuvec_no_value"))
}

read_outer <- function(home, name, is_call) {
  owner <- cpp_owner_of(name, home)
  if (is.null(owner)) {
    return(no_value("absent"))
  }
  value <- cpp_peek(name, owner)
  if (is.null(value)) value <- forced_variable(name, owner)
  if (is.function(value)) {
    plain_function(value)
  } else if (is_call && !inherits(value, "gpuvec_no_value")) {
    read_outer(parent.env(owner), name, TRUE)
  } else {
    value
  }
}

# `f` without any door's masks.
plain_function <- function(f) {
  forwarded <- attr(f, "gpuvec_forwards")
  if (is.null(forwarded)) unmasked(f) else r_function(forwarded)
}

# R evaluates an argument at its first use, which may be amid the draws, or never.
forced_variable <- function(name, owner) {
  if (bindingIsActive(name, owner)) {
    return(no_value("active"))
  }
  if (!cpp_is_delayed(name, owner)) {
    return(if (eval(call("missing", as.name(name)), owner)) no_value("absent"))
  }
  delayed <- cpp_delayed_code(name, owner)
  is_safe <- isTRUE(the$forces_arguments) || evaluates_quietly(delayed$code, delayed$scope)
  if (is_safe) owner[[name]] else no_value("delayed")
}

evaluates_quietly <- function(code, scope) {
  is_harmless(code, scope) && !is.null(unless_noisy(list(eval(code, scope))))
}

# The value of `expr`, or NULL if it warns or fails.
unless_noisy <- function(expr) {
  give_null <- function(condition) if (is_time_limit(condition)) stop(condition)
  tryCatch(expr, error = give_null, warning = give_null)
}

# Whether `code` calls only pure functions of R's, on variables that can be had without an effect.
is_harmless <- function(code, scope, depth = 0) {
  if (is.name(code)) {
    name <- as.character(code)
    owner <- if (nzchar(name)) cpp_owner_of(name, scope)
    delayed <- if (!is.null(owner) && is.null(cpp_peek(name, owner))) cpp_delayed_code(name, owner)
    return(
      is.null(delayed$scope) || (depth < 20 && is_harmless(delayed$code, delayed$scope, depth + 1))
    )
  }
  !is.call(code) || is_harmless_call(code, scope, depth)
}

is_harmless_call <- function(code, scope, depth) {
  name <- if (is.name(code[[1]])) as.character(code[[1]]) else "?"
  f <- cpp_peek(name, scope)
  is_pure <- is.function(f) && identical(rule_name(plain_function(f), name), name) &&
    (name %in% c("(", "$", "if", "function") || is_pure_rule(name))
  is_pure && (name == "function" || all(vapply(as.list(code)[-1], is_harmless, NA, scope, depth)))
}
