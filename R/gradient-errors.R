# Tells code that has no derivative from code that fails anyway.
#
# Code with no rule fails on a traced value, in its own words, and a handler may hide that. So after
# any error the function runs again on the plain parameter. If it then has another outcome, the
# tracing was at fault.

# `reason` completes "`f(x)` has no derivative:". The tape keeps it, whatever handler catches it.
refuse_derivative <- function(reason) {
  failure <- list(call = users_call(sys.nframe() - 1), reason = reason)
  if (!is.null(the$tape) && is.null(the$tape$failure)) the$tape$failure <- failure
  abort_derivative(failure)
}

abort_derivative <- function(failure) {
  code <- if (is.null(failure$call)) {
    "The function"
  } else {
    sprintf("`%s`", strtrim(deparse(tidy_call(failure$call), nlines = 1), 80))
  }
  message <- sprintf("%s has no derivative: %s.", code, sub("[.]$", "", failure$reason))
  abort("not_differentiable", message, failure$call)
}

# The call in the user's code that led to the frame with this number.
users_call <- function(number) {
  parents <- sys.parents()
  is_own <- function(k) is_users(sys.function(k), c(the$tape$home, globalenv())[[1]])
  while (parents[number] > 0 && parents[number] < number && !is_own(parents[number])) {
    # do.call() and eval() have parents that are no frames.
    number <- parents[number]
  }
  if (parents[number] == number && number > 1) {
    return(users_call(number - 1))
  }
  generic <- sys.frame(number)$.Generic
  if (is.null(generic)) sys.call(number) else name_call(sys.call(number), generic)
}

noting_errors <- function(code) {
  withCallingHandlers(code, error = note_error)
}

note_error <- function(condition) {
  tape <- the$tape
  if (is.null(tape) || !is.null(tape$error)) {
    return()
  }
  calls <- sys.calls()
  call <- conditionCall(condition)
  same <- which(vapply(calls, function(x) identical(`attributes<-`(x, NULL), call), NA))
  last <- max(which(vapply(calls, function(x) identical(x[[1]], quote(.handleSimpleError)), NA)), 0)
  # A primitive has no frame. Its call is the user's, unless it lies in a package's function.
  top <- topenv(sys.frame(max(last - 1, 0)))
  is_foreign <- isNamespace(top) && !identical(top, the$namespace) && !identical(top, tape$home)
  if (length(same) > 0 || is_foreign) {
    call <- users_call(if (length(same) > 0) max(same) else last - 1)
  }
  reason <- sprintf("it cannot take a parameter (%s)", sub("[.]$", "", conditionMessage(condition)))
  tape$error <- list(call = call, reason = reason)
}

# Faults that a second run would only repeat, or hide.
is_own_fault <- function(condition) {
  kinds <- c("cuda_error", "fallback_error", "freed", "not_differentiable", "out_of_memory")
  inherits(condition, paste0("gpuvec_", kinds)) || is_time_limit(condition)
}

# The result of `tracing`, if it can be trusted. plain() gives the function's own.
checked_trace <- function(tracing, plain) {
  tape <- the$tape
  seed <- globalenv()$.Random.seed
  tape$error <- NULL
  outcome <- tryCatch(list(noting_errors(tracing)), error = identity)
  if (!is.null(tape$failure)) abort_derivative(tape$failure)
  is_error <- inherits(outcome, "error")
  if (is_error && is_own_fault(outcome)) stop(outcome)
  if (is.null(tape$error) && is_traced(outcome[[1]])) {
    return(outcome[[1]])
  }
  if (!is.null(seed)) assign(".Random.seed", seed, globalenv())
  the$tape <- NULL
  on.exit(the$tape <- tape)
  expected <- plain()
  if (is_error || !is_same_number(value_of(outcome[[1]]), expected)) {
    abort_derivative(c(tape$error, list(reason = "it takes another path on a traced parameter"))[
      c("call", "reason")
    ])
  }
  outcome[[1]]
}

# Whether two results agree. A result that is no number passes, and gets its own error later.
is_same_number <- function(found, expected) {
  !is_real(expected) || length(expected) != 1 ||
    (is_real(found) && isTRUE(all.equal(as.double(expected), as.double(found), tolerance = 1e-6)))
}
