# The record of arrays that crossed the bus although nobody asked them to.

# Smaller arrays show in gpu_profile(), but are not worth a note or an error.
large_length <- 1e5

group_generics <- c("Ops", "Math", "Complex", "Summary")

# `cause` is the innermost call that needed the array, and `frame` a frame within it.
record_fallback <- function(x, cause, direction, frame) {
  policy <- fallback_policy()
  large <- length(x) >= large_length && policy != "allow"
  if (!large && is.null(the$fallbacks)) {
    return(invisible())
  }
  call <- tidy_call(outermost_package_call(frame))
  # A group method's frame does not name the operator.
  if (is.call(call) && deparse1(call[[1]]) %in% group_generics) call <- tidy_call(cause)
  describe <- function(call) if (is.null(call)) "top-level code" else deparse1(call)
  name <- describe(call[[1]])
  element_bytes <- switch(typeof(x), double = 8, complex = 16, 4) / (1 + cpp_is_single(x))
  bytes <- length(x) * element_bytes
  if (large) report_fallback(name, bytes, call, direction, policy)
  if (!is.null(the$fallbacks)) {
    the$fallbacks[[length(the$fallbacks) + 1]] <- list(
      call = describe(call), fun = name, cause = describe(tidy_call(cause)),
      direction = direction, bytes = bytes
    )
  }
}

report_fallback <- function(name, bytes, call, direction, policy) {
  text <- sprintf(
    switch(direction,
      down = "`%s` pulled an array of %s to the host.",
      up = "`%s` uploaded an array of %s that R's C code had taken over; as_gpu() ends that."
    ),
    name, format_bytes(bytes)
  )
  if (policy == "error") {
    abort("fallback_error", paste(text, 'options(gpuvec.fallback) is "error".'), call)
  }
  if (!paste(name, direction) %in% the$noted) {
    the$noted <- c(the$noted, paste(name, direction))
    note(paste(text, "See ?gpu_profile."))
  }
}

# The bridge calls these two: when R's C code reads a handle, and when an operand is exposed.
record_foreign_read <- function(x) {
  frame <- sys.nframe() - 1
  record_fallback(x, if (frame > 0) sys.call(frame), "down", frame)
}

record_upload <- function(x, call) {
  record_fallback(x, call, "up", sys.nframe() - 1)
}

# The call that the user wrote: sd(), say, and not the var() within it.
outermost_package_call <- function(frame) {
  parents <- sys.parents()
  in_package <- function(frame) {
    home <- if (frame > 0) environment(sys.function(frame))
    !is.null(home) && isNamespace(topenv(home))
  }
  while (in_package(frame) && parents[frame] < frame && in_package(parents[frame])) {
    frame <- parents[frame]
  }
  if (frame > 0) sys.call(frame)
}
