# The record of arrays that crossed the bus although nobody asked them to.

# Smaller arrays show in gpu_profile(), but are not worth a note or an error.
large_length <- 1e5

record_fallback <- function(x, call, direction) {
  policy <- fallback_policy()
  large <- length(x) >= large_length && policy != "allow"
  if (!large && is.null(the$fallbacks)) {
    return(invisible())
  }
  call <- tidy_call(call)
  name <- if (is.null(call)) "top-level code" else deparse1(call[[1]])
  element_bytes <- switch(typeof(x), double = 8, complex = 16, 4) / (1 + cpp_is_single(x))
  bytes <- length(x) * element_bytes
  if (large) report_fallback(name, bytes, call, direction, policy)
  if (!is.null(the$fallbacks)) {
    text <- if (is.null(call)) name else deparse1(call)
    the$fallbacks[[length(the$fallbacks) + 1]] <-
      list(call = text, fun = name, direction = direction, bytes = bytes)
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
  record_fallback(x, outermost_package_call(sys.nframe() - 1), "down")
}

record_upload <- function(x, call) {
  record_fallback(x, call, "up")
}

# The call that the user wrote: lm(), say, and not the model.frame.default() within it.
outermost_package_call <- function(frame) {
  parents <- sys.parents()
  in_package <- function(frame) {
    home <- if (frame > 0) environment(sys.function(frame))
    !is.null(home) && isNamespace(home)
  }
  while (in_package(frame) && parents[frame] < frame && in_package(parents[frame])) {
    frame <- parents[frame]
  }
  if (frame > 0) sys.call(frame)
}
