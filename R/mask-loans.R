# A *loan* gives a variable another value for a while: a function's twin, or an array's host copy.

# NULL if the variable cannot be changed, or changed back.
lend <- function(name, owner, value) {
  if (!can_lend(name, owner)) {
    return(NULL)
  }
  loan <- list2env(list(name = name, owner = owner, value = value, kept = new.env()))
  cpp_copy_binding(name, owner, loan$kept)
  assign(name, value, owner)
  loan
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
