# Versions of R's compiled routines, for the placed code of R/mask-code.R.
#
# A routine's version takes its arguments by position, and `.ctx`. It runs as an attempt, and gives
# what the routine would, or NULL. The routines are not part of R's API, so a call with another
# number of arguments is left to R.

routine_interfaces <- c(".C", ".Call", ".External2", ".Fortran")

call_routine <- function(.name, .interface, .routine, ...) {
  frame <- parent.frame()
  shown <- do.call(sys.call, list(), envir = frame)
  # R's errors name the function that called the routine.
  native <- function(...) {
    scope <- c(mget("..."), list(.interface = .interface, .routine = .routine))
    evaluate_in_call(quote(.interface(.routine, ...)), list2env(scope, parent = frame), shown)
  }
  entry <- routine_versions[[.name]]
  version <- eval(entry$version, the$namespace)
  values <- unname(list(...))
  if (length(values) != length(formals(version)) - 1) {
    return(native(...))
  }
  if (!entry$is_attempt) {
    return(call_with(version, c(values, .ctx = native)))
  }
  found <- cpp_holdings(values)
  is_long <- cpp_is_placing() && !is_attempt() && cpp_may_place(found$cells, 20 * found$cells)
  result <- if (is_long) {
    attempt(entry$owner, shown, found$cells, function(.ctx) {
      call_with(version, c(values, .ctx = .ctx))
    })
  }
  if (is.null(result)) native(...) else result
}

# An attempt at work(.ctx) on `length` elements, for R's function `name`. NULL if it fails.
attempt <- function(name, call, length, work) {
  .ctx <- list2env(list(
    record = list(name = name, draws = FALSE), call = call, length = max(length, 2),
    gives_class = FALSE
  ))
  cpp_attempt_function(function() work(.ctx), .ctx, the$namespace)
}

# The numbers in `x`, whatever its class, as a gpu_array of doubles with no attributes.
doubles_in <- function(x) {
  if (is.double(x)) cpp_codes(x) else cpp_codes(x) + 0
}

has_real_storage <- function(x) {
  typeof(x) %in% c("double", "integer", "logical") && length(x) > 0
}

# `values` as an attempt gives them, with the attributes of `model`, which has their length.
placed_like <- function(values, model) {
  result <- cpp_as_placed(values, model)
  if (length(result) < least_placed()) as_host(result) else result
}
