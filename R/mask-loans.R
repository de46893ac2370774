# A *loan* gives a variable another value for a while: a function's twin, or an array's host copy.

# NULL if the variable cannot be changed, or changed back. With `keeps_code`, an argument that was
# written as a name keeps that for substitute().
lend <- function(name, owner, value, keeps_code = FALSE) {
  if (!can_lend(name, owner)) {
    return(NULL)
  }
  loan <- new.env(parent = emptyenv())
  loan$name <- name
  loan$owner <- owner
  loan$value <- value
  loan$kept <- new.env(parent = emptyenv())
  cpp_copy_binding(name, owner, loan$kept)
  if (keeps_code) assign_keeping_code(name, value, owner) else assign(name, value, owner)
  loan
}

assign_keeping_code <- function(name, value, frame) {
  written <- eval(as.call(c(substitute, as.name(name))), frame)
  scope <- if (!identical(frame, globalenv())) scope_giving(written, value, frame)
  if (!is.null(scope)) {
    do.call(delayedAssign, list(name, written, scope, frame))
  } else {
    assign(name, value, frame)
  }
}

# An environment in which `code` gives `value`, with no other effect; NULL for a constant.
scope_giving <- function(code, value, parent) {
  force(value)
  if (is.name(code) && !startsWith(as.character(code), "..")) {
    list2env(stats::setNames(list(value), as.character(code)), parent = parent)
  } else if (is.call(code)) {
    scope_giving(code[[1]], function(...) value, parent)
  }
}

# An argument that is assigned to no longer counts as missing.
can_lend <- function(name, owner) {
  is_ordinary_variable(name, owner) && !eval(as.call(c(missing, as.name(name))), owner)
}

# If the code has given the variable a new value, that stays, after a pass through `adapt`.
end_loan <- function(loan, adapt = NULL) {
  if (is_ordinary_variable(loan$name, loan$owner)) {
    now <- cpp_peek(loan$name, loan$owner)
    if (cpp_is_same_object(now, loan$value)) {
      cpp_copy_binding(loan$name, loan$kept, loan$owner)
    } else if (!is.null(adapt)) {
      assign(loan$name, adapt(now), loan$owner)
    }
  }
  # R copies a vector that anything else holds before it assigns into it.
  rm(list = loan$name, envir = loan$kept)
  loan$value <- now <- NULL # nolint: object_usage_linter.
}
