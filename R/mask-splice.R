# How with_gpu() puts masks over code that must run in its caller's own frame.
#
# A child of that frame would break `return()`, `match.arg()`, helpers that assign into
# parent.frame(), and the environments of formulas. So the mask is *spliced* in as the frame's
# parent until with_gpu() returns:
#
#   frame -> its parent          becomes          frame -> mask -> its parent
#
# At top level, attach() does the same. A child of the global environment would hide the code's
# variables from the user's other functions until they were copied out.
#
# The frame's own variables lie below the mask. Each that the code may call is *swapped* for what it
# would stand for under the mask, and swapped back afterwards.

new_splice <- function(code, frame, draws = NULL, kind = "user") {
  # Nothing can be assigned in a package, so a child will do there.
  is_sealed <- identical(frame, baseenv()) ||
    (environmentIsLocked(frame) && identical(topenv(frame), frame))
  if (is_sealed) frame <- new.env(parent = frame)
  list2env(list(
    code = code, frame = frame, draws = draws, kind = kind, is_top = identical(frame, globalenv())
  ))
}

insert_masks <- function(splice) {
  frame <- splice$frame
  # R CMD check takes any call of attach() for one that outlives its function.
  mask <- if (splice$is_top) {
    do.call(attach, list(NULL, name = "gpuvec_masks", warn.conflicts = FALSE))
  } else {
    new.env(parent = parent.env(frame))
  }
  splice$mask <- mask
  splice$state <- if (splice$kind == "placing") {
    placing_state(mask, splice$is_top)
  } else {
    fill_mask(mask, list(splice$code), "user", is_spliced = TRUE, draws = splice$draws)
  }
  if (splice$is_top) the$attached <- c(the$attached, splice) else parent.env(frame) <- mask
  splice$kept <- new.env(parent = emptyenv())
  splice$swapped <- list()
  words <- words_of(splice$state)
  for (name in union(words$called, c(words$values, words$strings))) {
    if (is_ordinary_variable(name, frame)) swap(splice, name, name %in% words$called)
  }
}

# Evaluates `code` in `frame`, beneath a function that shows as `call`.
evaluate_in_call <- function(code, frame, call, ...) {
  scope <- new.env(parent = frame)
  do.call(delayedAssign, list("value", code, frame, scope))
  eval(cpp_disguised_call(as.function(c(formals(frame_of_dots), as.name("value")), scope), call))
}

is_ordinary_variable <- function(name, frame) {
  exists(name, frame, inherits = FALSE) && !bindingIsLocked(name, frame) &&
    !bindingIsActive(name, frame)
}

swap <- function(splice, name, is_called) {
  frame <- splice$frame
  reached <- function(value) reach_value(value, name, splice$state)
  is_known <- cpp_binding_kinds(name, frame) != "other"
  replacement <- if (is_known) reached(cpp_peek(name, frame))
  is_needed <- if (is_known) {
    !identical(replacement, cpp_peek(name, frame))
  } else {
    is_called && cpp_is_delayed(name, frame)
  }
  # A default is evaluated in the frame, and so under the masks.
  if (!is_needed || eval(as.call(c(missing, as.name(name))), frame)) {
    return()
  }
  cpp_copy_binding(name, frame, splice$kept)
  if (!is_known) {
    delayedAssign(name, splice$swapped[[name]] <- reached(splice$kept[[name]]), assign.env = frame)
  } else {
    # An argument keeps its code, which substitute() and rlang read.
    assign_keeping_code(name, replacement, frame)
  }
  splice$swapped[name] <- list(replacement)
}

remove_masks <- function(splice) {
  mask <- splice$mask
  frame <- splice$frame
  if (splice$is_top) {
    the$attached <- Filter(function(other) !identical(other, splice), the$attached)
    place <- Position(function(k) identical(as.environment(k), mask), seq_along(search()))
    if (!is.na(place)) detach(pos = place)
  } else if (identical(parent.env(frame), mask)) {
    parent.env(frame) <- splice$state$home
  }
  if (!is.null(splice$state)) restore_variables(splice)
}

restore_variables <- function(splice) {
  frame <- splice$frame
  for (name in Filter(function(name) is_ordinary_variable(name, frame), names(splice$swapped))) {
    is_untouched <- cpp_is_delayed(name, frame) ||
      identical(cpp_peek(name, frame), splice$swapped[[name]])
    if (is_untouched) cpp_copy_binding(name, splice$kept, frame)
  }
  for (name in if (has_lent(splice)) words_of(splice$state)$assigned) {
    give_variable_back(name, frame)
  }
}

give_variable_back <- function(name, frame) {
  if (is_ordinary_variable(name, frame) && cpp_holds(cpp_peek(name, frame), FALSE, TRUE)) {
    assign(name, given_back(frame[[name]]), frame)
  }
}

# Whether the code may have stored a masked copy of a function. Searching for one is slow.
has_lent <- function(splice) {
  length(splice$swapped) > 0 || isTRUE(cpp_notes(splice$state)$has_lent)
}

# These show or change the search path, or read and write the global variables, so top-level masks
# step aside for them. What they define is reached afterwards.
search_path_functions <- c(
  ".S3method", "attach", "conflicts", "detach", "library", "registerS3method", "require", "search",
  "searchpaths", "trace", "untrace"
)
declare(
  c(search_path_functions, "load", "save", "save.image", "source", "sys.source"),
  lookup = stepping_aside(name)
)
declare(c("apropos", "find"), "utils", lookup = stepping_aside(name))

stepping_aside <- function(name) {
  function(f, state) if (length(the$attached) > 0) forwarder(f, name) else f
}

without_attached_masks <- function(expr) {
  splices <- the$attached
  lapply(rev(splices), remove_masks)
  on.exit(lapply(splices, insert_masks))
  expr
}

# A position on the search path is one that search() shows, and so does not count the masks.
past_masks <- function(position) {
  if (is.numeric(position)) position + (position > 1) * length(the$attached) else position
}

shift_position <- function(..., .ctx) {
  for (name in if (length(the$attached) > 0) intersect(c("name", "pos", "where"), ...names())) {
    assign(name, past_masks(.ctx$wrapper[[name]]), .ctx$wrapper)
  }
}

declare(
  c("assign", "ls", "objects"),
  version = shift_position, data = character(), when = "always", otherwise = "R"
)
declare(
  c("as.environment", "pos.to.env"),
  version = function(x, .ctx) if (is.numeric(x) && all(x > 1)) r_function(name)(past_masks(x)),
  when = "always", otherwise = "R"
)
