# How gpu_run() reaches the user's functions that its mask on the search path does not.
#
# Byte code has R's operators built in. So a compiled function's variable holds a *twin*, which is
# the same function without its byte code, until the statement ends or the masks rest. And a
# function within a package finds base R before the search path, so it gets a mask above its
# namespace.

lend_twins <- function(run, found) {
  for (k in seq_along(found$functions)) {
    name <- found$functions[k]
    owner <- found$owners[[k]]
    value <- cpp_peek(name, owner)
    twin <- map_functions(value, twin_of, run)
    above <- if (isNamespace(owner)) mask_above(owner)
    if (!is.null(above)) {
      # A namespace is locked, and lies above its mask.
      unbind_name(above, name)
      assign(name, twin, above$mask)
    } else if (!identical(twin, value, ignore.bytecode = FALSE)) {
      run$loans <- c(run$loans, lend(name, owner, twin, keeps_code = TRUE))
    }
  }
}

mask_above <- function(home) {
  Find(function(state) identical(state$home, home), placing_states())
}

return_twins <- function(run) {
  if (!is.null(run$loans)) lapply(run$loans, end_loan)
  run$loans <- NULL
}

twin_of <- function(f, run) {
  if (is_vectorized(f)) {
    return(vectorized_copy(f, "run"))
  }
  if (isTRUE(state_of(environment(f))$is_lent)) f <- unmasked(f)
  if (!is_users(f, run$frame) || is_masked(f)) {
    return(f)
  }
  home <- environment(f)
  above <- if (isNamespace(home)) mask_above(home) else splice_above_package(run, home)
  if (!is.null(above)) environment(f) <- above$mask
  if (is_compiled(f)) with_body(f, body(f)) else f
}

is_compiled <- function(f) {
  typeof(f) == "closure" && typeof(cpp_compiled_body(f)) == "bytecode"
}

# Puts a mask between `frame` and the package that it lies in, unless there is one.
splice_above_package <- function(run, frame) {
  root <- outermost_before_package(frame)
  if (!is.null(root) && !identical(state_of(root)$kind, "placing")) add_splice(run, root)
  NULL
}

# The last environment from `frame` on before a package's. NULL if the global one comes first.
outermost_before_package <- function(frame) {
  while (!identical(frame, globalenv()) && !identical(frame, emptyenv()) && !is_package(frame)) {
    if (is_package(parent.env(frame))) return(frame)
    frame <- parent.env(frame)
  }
}

is_package <- function(environment) {
  isNamespace(environment) || identical(environment, baseenv()) ||
    startsWith(environmentName(environment), "package:")
}
