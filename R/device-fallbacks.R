# The record of arrays that crossed the bus although nobody asked them to, and of why each did.

# Smaller arrays show in gpu_profile(), but are not worth a note or an error.
large_length <- 1e5

group_generics <- c("Ops", "Math", "Complex", "Summary")

# `cause` is the context of the innermost call that needed the array, and `frame` a frame within it.
# `explain` makes the reason from the call that the user wrote.
record_fallback <- function(x, cause, direction, frame, explain) {
  if (is_attempt()) leave_to_r(explain(cause))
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
  bytes <- bytes_in(x)
  reason <- explain(call)
  if (large) report_fallback(name, bytes, call, direction, policy, reason)
  if (!is.null(the$fallbacks)) {
    the$fallbacks[[length(the$fallbacks) + 1]] <- list(
      call = describe(call), fun = name, cause = describe(tidy_call(cause)),
      direction = direction, bytes = bytes, reason = reason
    )
  }
}

is_forbidden <- function(x) {
  length(x) >= large_length && fallback_policy() == "error"
}

bytes_in <- function(x) {
  length(x) * switch(typeof(x), double = 8, complex = 16, 4) / (1 + cpp_is_single(x))
}

report_fallback <- function(name, bytes, call, direction, policy, reason) {
  text <- sprintf(
    switch(direction,
      down = "`%s` pulled an array of %s to the host. %s",
      up = "`%s` uploaded an array of %s. %s"
    ),
    name, format_bytes(bytes), reason
  )
  if (policy == "error") {
    abort("fallback_error", paste(text, 'options(gpuvec.fallback) is "error".'), call)
  }
  if (!paste(name, direction) %in% the$noted) {
    the$noted <- c(the$noted, paste(name, direction))
    note(paste(text, "See ?gpu_profile."))
  }
}

# These keep their digits in one global, which any text that R makes meanwhile resets. So a read
# within one is recorded when that returns.
is_formatting <- function(frame) {
  f <- if (frame > 0) unmasked(sys.function(frame))
  formatters <- c(
    cat, deparse, dput, dump, format.default, format.info, paste, paste0, prettyNum, print.default,
    prmatrix, sprintf, utils::write.table
  )
  any(vapply(formatters, identical, NA, f))
}

record_on_return <- function(frame, record, x) {
  code <- as.call(list(record, x, is_over = TRUE))
  do.call(on.exit, list(code, add = TRUE), envir = sys.frame(frame))
}

# The bridge calls these two: when R's C code reads a handle, and when an operand is exposed.
record_foreign_read <- function(x, is_over = FALSE) {
  frame <- sys.nframe() - 1
  if (is_attempt()) leave_to_r(reason_for_pull(current_attempt(), list(x)))
  wake_classed_masks()
  if (!is_over && is_formatting(frame) && !is_forbidden(x)) {
    return(record_on_return(frame, record_foreign_read, x))
  }
  record_fallback(x, if (frame > 0) sys.call(frame), "down", frame, function(call) {
    reason_for_reading(call, frame)
  })
  drop_class_in_copiers(frame)
}

# And this for a handle that gpuvec placed, whose reading shows only in a profile.
record_placed_read <- function(x, is_over = FALSE) {
  if (is.null(the$fallbacks) || is_attempt()) {
    return()
  }
  frame <- sys.nframe() - 1
  if (!is_over && is_formatting(frame)) {
    return(record_on_return(frame, record_placed_read, x))
  }
  call <- reading_call(frame)
  name <- function_name_in(call)
  reason <- if (is.null(call)) {
    "R read its values on the host, as printing, `for` and a loop over single elements do."
  } else if (is.null(c(records[[name]]$topic, records[[name]]$generic))) {
    reason_for_lack(name)
  } else {
    given <- grep(label_for(name), the$reasons, fixed = TRUE, value = TRUE)
    c(given, sprintf("%s ran in R.", label_for(name)))[1]
  }
  text <- if (is.null(call)) "top-level code" else deparse1(tidy_call(call))
  the$fallbacks[[length(the$fallbacks) + 1]] <- list(
    call = text, fun = if (is.null(call)) text else name, cause = text, direction = "down",
    bytes = bytes_in(x), reason = reason
  )
}

# The outermost call of a package's function that lies above all the user's frames up to `frame`.
reading_call <- function(frame) {
  frames <- which(!are_own_frames(frame) & seq_len(frame) > max(the$run$depth, the$profile_depth))
  is_package <- vapply(frames, is_package_frame, NA)
  above <- frames[frames > max(frames[!is_package], 0)]
  if (length(above) > 0) sys.call(outermost_package_frame(max(above)))
}

record_upload <- function(x, call) {
  if (is_attempt()) {
    return()
  }
  record_fallback(x, call, "up", sys.nframe() - 1, function(call) {
    "R's C code had taken it over, so each use uploads it; as_gpu() ends that."
  })
}

is_package_frame <- function(frame) {
  home <- if (frame > 0) environment(sys.function(frame))
  # call_with() evaluates its call in a frame of no function.
  is_relay <- is.null(home) && frame > 0 && exists(".values", sys.frame(frame), inherits = FALSE)
  is_relay || (!is.null(home) && isNamespace(topenv(home)))
}

outermost_package_frame <- function(frame) {
  parents <- sys.parents()
  while (is_package_frame(frame) && parents[frame] < frame && is_package_frame(parents[frame])) {
    frame <- parents[frame]
  }
  frame
}

# The call that the user wrote: sd(), say, and not the var() within it.
outermost_package_call <- function(frame) {
  frame <- outermost_package_frame(frame)
  call <- if (frame > 0) sys.call(frame)
  name <- if (is.function(call[[1]])) attr(sys.function(frame), "gpuvec_name")
  if (is.null(name)) call else name_call(call, name)
}

function_name_in <- function(call) {
  if (is.call(call)) sub("^[[:alnum:].]+:::?", "", gsub("`", "", deparse1(call[[1]]))) else "?"
}

label_for <- function(name) {
  sprintf(if (make.names(name) == name) "`%s()`" else "`%s`", name)
}

# Why gpuvec itself fetched an array for the call of `.ctx`, whose arguments include `values`.
reason_for_pull <- function(.ctx, values) {
  is_context <- is.environment(.ctx)
  name <- if (is_context) .ctx$record$name else function_name_in(tidy_call(.ctx))
  record <- records[[name]]
  cause <- c(if (is_context) .ctx$reason, cause_in_sparse(values))
  if (is.null(record$topic) || (!is_context && record$host_method)) {
    reason_for_lack(name)
  } else if (is.null(cause) && !is.null(record$needs)) {
    sprintf("On the device, %s needs %s.", label_for(name), record$needs)
  } else {
    cause <- c(cause, cause_in_values(values[!cpp_gaps(values)]))[1]
    sprintf("%s left the device because %s.", label_for(name), cause)
  }
}

cause_in_sparse <- function(values) {
  if (any(vapply(values[!cpp_gaps(values)], is_sparse, NA))) {
    "a sparse matrix has only dense products, scaling, t() and sums there"
  }
}

cause_in_values <- function(values) {
  stranger <- Position(function(x) !is_numbers(x) && !is.null(x) && !is.function(x), values)
  if (!is.na(stranger)) {
    sprintf("it met %s, and only numbers go there", describe_kind(values[[stranger]]))
  } else if (any(vapply(values, is.complex, NA))) {
    "its device version does not take complex numbers"
  } else if (any(lengths(values) == 0 & !vapply(values, is.null, NA))) {
    "an argument is empty"
  } else {
    "its device version does not take this combination of arguments"
  }
}

reason_for_lack <- function(name) {
  if (is.null(records[[name]]$topic)) {
    sprintf("%s has no device version.", label_for(name))
  } else {
    sprintf(
      "%s runs on the device only where with_gpu() or gpu_function() reaches it.", label_for(name)
    )
  }
}

# Why R's own code, running in `frame`, read an array during the user's `call`.
reason_for_reading <- function(call, frame) {
  outermost <- outermost_package_frame(frame)
  name <- function_name_in(call)
  if (!is_package_frame(outermost)) {
    paste(
      "R read its values on the host, as `for` and `if` do, and as a primitive does whose first",
      "argument is plain, such as `max(0, x)` outside with_gpu()."
    )
  } else if (!is_masked(sys.function(outermost)) || is.null(records[[name]]$topic)) {
    reason_for_lack(name)
  } else {
    sprintf("%s cannot use an array on the device in that place.", label_for(name))
  }
}
