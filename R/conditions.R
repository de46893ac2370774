#' Errors, warnings and notes
#'
#' Every error from gpuvec has the class `gpuvec_error`, and one of the classes below. After any of
#' them but `gpuvec_cuda_error`, every array is intact and the next call works.
#'
#' | Class | Cause | Fields |
#' |---|---|---|
#' | `gpuvec_bad_argument` | an argument of the wrong type or value | `argument`, if one is named |
#' | `gpuvec_non_conformable` | lengths or dimensions that do not match | |
#' | `gpuvec_singular` | a matrix that is singular, or nearly | `condition`, if it was estimated |
#' | `gpuvec_not_positive_definite` | a matrix that `chol()` cannot factorise | |
#' | `gpuvec_freed` | an array that [gpu_free()] has released | |
#' | `gpuvec_bad_setting` | a malformed [setting][gpuvec-settings] | |
#' | `gpuvec_out_of_memory` | no room, even after collecting garbage | `asked`, `used`, `limit` |
#' | `gpuvec_no_device` | `GPUVEC_BACKEND=cuda` with no usable GPU | |
#' | `gpuvec_unsupported` | something that this build or version cannot do | |
#' | `gpuvec_fallback_error` | a trip to the host under `options(gpuvec.fallback = "error")` | |
#' | `gpuvec_forked` | use of the GPU in a child forked after CUDA started | |
#' | `gpuvec_worker_error` | a worker that [gpu_bind_workers()] cannot use | |
#' | `gpuvec_setup_error` | [gpu_setup()] cannot fetch or build | `log`, of a build |
#' | `gpuvec_cuda_error` | a failure in CUDA; the message says if R must be restarted | |
#' | `gpuvec_compile_error` | your own CUDA code does not compile or link | `log` |
#' | `gpuvec_not_compiled` | a loop that [gpu_replicate()] or [gpu_map()] cannot take | `code` |
#' | `gpuvec_not_differentiable` | a call that [gpu_gradient()] has no derivative for | |
#' | `gpuvec_user_error` | your own C++ code threw an exception | |
#' | `gpuvec_internal_error` | a bug in gpuvec | |
#'
#' Warnings have R's own text and the class `gpuvec_warning`. [gpuvec-differences] says when they
#' come.
#'
#' The call of a condition never holds an array. Where `do.call()` put one, it shows `<gpu_array>`.
#'
#' Notes are messages of class `gpuvec_note`.
#'
#' @name gpuvec-conditions
#' @examples
#' tryCatch(gpu_vecadd(1:2, 1:3), gpuvec_non_conformable = conditionMessage)
NULL

abort <- function(kind, message, call = NULL, fields = list(), also = NULL) {
  stop(structure(
    c(list(message = message, call = tidy_call(call)), fields),
    class = c(paste0("gpuvec_", kind), "gpuvec_error", also, "error", "condition")
  ))
}

must_be <- function(name, value, requirement) {
  sprintf("`%s` must be %s, not %s.", name, requirement, describe_value(value))
}

abort_argument <- function(argument, value, requirement, call) {
  abort("bad_argument", must_be(argument, value, requirement), call, list(argument = argument))
}

abort_missing <- function(argument, call) {
  message <- sprintf("`%s` is missing, and has no default.", argument)
  abort("bad_argument", message, call, list(argument = argument))
}

warn <- function(message, call) {
  classes <- c("gpuvec_warning", "simpleWarning")
  warning(warningCondition(message, class = classes, call = tidy_call(call)))
}

# The bridge calls this for the warning of a value that has been computed. One that gpuvec placed
# gives R's own condition. It `passes_handlers` that were not there at its cause.
warn_late <- function(message, call, was_placed, passes_handlers) {
  if (identical(call, top_level_call)) call <- NULL
  raise <- function() if (was_placed) warning(simpleWarning(message, call)) else warn(message, call)
  if (!passes_handlers) {
    return(raise())
  }
  before <- options(warn = min(getOption("warn"), 1))
  on.exit(options(before))
  cpp_call_unheard(raise)
}

# R's error has no class of its own. R lifts the limit as it raises that, so it must not be caught.
is_time_limit <- function(condition) {
  limits <- paste("reached", c("CPU", "elapsed", "session CPU", "session elapsed"), "time limit")
  conditionMessage(condition) %in% gettext(limits, domain = "R")
}

note <- function(text) {
  condition <- simpleMessage(paste0("gpuvec: ", text, "\n"))
  class(condition) <- c("gpuvec_note", class(condition))
  message(condition)
}

# The bridge calls these three from within a .Call().
call_of_caller <- function() {
  sys.call(-1)
}

check_interrupt <- function() {
  .Call(`_gpuvec_cpp_check_interrupt`)
}

running_frames <- function() {
  sys.frames()
}

# The call of a context, with no array in it, and with a generic's name for that of its method.
tidy_call <- function(context) {
  call <- cpp_shown_call(context)
  if (is.name(call[[1]])) {
    call[[1]] <- as.name(sub("[.]gpu_(array|sparse)$", "", as.character(call[[1]])))
  }
  call
}

is_plain_scalar <- function(x) {
  is.atomic(x) && length(x) == 1 && !is.object(x) && cpp_state(x) == "plain"
}

describe_value <- function(x) {
  if (is.null(x) || (is_plain_scalar(x) && !is.raw(x))) {
    return(strtrim(deparse1(as.vector(x)), 60))
  }
  has_length <- (is.atomic(x) || is.list(x)) && !is.data.frame(x)
  paste0(describe_kind(x), if (has_length) paste(" of length", format_count(length(x))))
}

describe_kind <- function(x) {
  kind <- if (is.object(x)) {
    paste("object of class", class(x)[1])
  } else if (is.atomic(x)) {
    paste(typeof(x), "vector")
  } else {
    mode(x)
  }
  paste(if (grepl("^[aeiou]", kind)) "an" else "a", kind)
}

format_count <- function(count) {
  formatC(as.double(count), format = "f", digits = 0, big.mark = ",")
}

format_bytes <- function(bytes) {
  format(structure(bytes, class = "object_size"), units = "auto", standard = "SI")
}
