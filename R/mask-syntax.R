# The parts of R's syntax that masks must follow: `::`, `function`, `~` and `[<-`. The last two keep
# R's own primitives wherever they can, so a look-up of one runs a little code instead. The file
# R/mask-loops.R has the loops.

# The syntax that this code does not need masked, and that R can therefore compile.
idle_syntax <- function(state) {
  words <- words_of(state)
  is_spliced <- isTRUE(state$is_spliced)
  c(
    if (!is_spliced && !any(c("~", "UseMethod") %in% words$called)) "function",
    if (length(words$functions) == 0 && !"UseMethod" %in% words$called) "function",
    if (is_spliced) "~",
    if (length(words$assignments) == 0) "[<-"
  )
}

masked_qualifier <- function(f, state) {
  notes <- cpp_notes(state) # nolint: object_usage_linter. The function below writes to it.
  qualifier_for(function(value, name) {
    if (!is.function(value)) {
      return(value)
    }
    if (state$kind == "placing") {
      return(place_qualified(value, name, state))
    }
    notes$has_lent <- TRUE
    meaning <- if (is.null(state$draws)) utils::gethash(the$reached, value)
    if (!is.null(meaning) && is.null(records[[name]]$lookup)) {
      return(meaning)
    }
    steps_aside <- name %in% the$masked && !is.null(records[[name]]$lookup) && !is.primitive(value)
    if (steps_aside) {
      reach_value(value, name, state)
    } else {
      reach_function(value, name = name, draws = state$draws)
    }
  })
}

# A `::` that gives meaning(value, name) in place of each value.
qualifier_for <- function(meaning) {
  force(meaning)
  function(pkg, name) {
    name <- as.character(substitute(name))
    meaning(getExportedValue(as.character(substitute(pkg)), name), name)
  }
}

declare("::", lookup = masked_qualifier)

# A function that the code makes gets a mask of its own, where the frame's may go before it does.
masked_definer <- function(f, state) {
  bodies <- words_of(state)$functions
  notes <- cpp_notes(state)
  function(...) {
    code <- sys.call()
    code[[1]] <- f
    made <- eval(code, parent.frame())
    place <- Position(function(body) identical(body, code[[3]]), bodies)
    # A mask that is not spliced in stays, unless a formula takes it off.
    is_kept_masked <- isTRUE(state$is_spliced) && is_under_masks(parent.frame()) &&
      !any(c("~", "UseMethod") %in% words_of(state)$called)
    if (is.na(place) || is_kept_masked) {
      made
    } else if (is.null(notes$rest)) {
      masked_copy(made, "user", draws = state$draws)
    } else {
      made_at_rest(made, place, state)
    }
  }
}

declare("function", lookup = masked_definer)

# A formula keeps its frame, and those around it. So each loses its mask when its function returns.
declare("~", lookup = function(f, state) call("formula_leaving_masks", state))

formula_leaving_masks <- function(state) {
  states <- Filter(function(state) !isTRUE(state$is_spliced), cpp_masks_above(state$mask))
  for (frame in sys.frames()) {
    own <- Find(function(state) identical(parent.env(frame), state$mask), states)
    if (!is.null(own)) add_exit(frame, call_off_masks(own$home))
  }
  baseenv()[["~"]]
}

add_exit <- function(frame, code) {
  exits <- do.call(sys.on.exit, list(), envir = frame)
  is_there <- any(vapply(c(exits, as.list(exits)), identical, NA, code))
  if (!is_there) do.call(on.exit, list(code, add = TRUE), envir = frame)
}

# `y[m] <- x` moves a long plain `y` to the device if `m` or `x` is a long array. But an assignment
# through a wrapper copies `y`, which would make a loop of plain ones quadratic. So `[<-` stands for
# its wrapper only while one of the code's assignments could move its target. If the wrapper then
# copies in vain, it is withheld from eight times as many assignments as the last time.
declare(
  "[<-",
  topic = "Totals and joins", alone = TRUE, version = device_subassign, when = "always",
  otherwise = "R", placed = placed_subassign, batch = batch_fill,
  lookup = function(f, state) {
    if (state$kind == "placing") {
      may_place <- quote(.Call(`_gpuvec_cpp_may_place_assignment`, the$namespace))
      call("if", may_place, placing_wrapper(f, records[["[<-"]]), f)
    } else {
      call("subassignment_for", state, cpp_notes(state))
    }
  }
)

subassignment_for <- function(state, notes) {
  if (!is.null(notes$withheld) && notes$withheld > 0) {
    notes$withheld <- notes$withheld - 1
    return(`[<-`)
  }
  may_move <- .Call(
    `_gpuvec_cpp_may_move_a_target`, state, notes$words$assignments, large_length, the$namespace
  )
  if (may_move) wrapper_for("[<-") else `[<-`
}

device_subassign <- function(x, ..., value, .ctx) {
  if (missing(value) || is.object(x) || length(x) < 1000) {
    return(NULL)
  }
  subscripts <- if (...length() == 0) list(substitute()) else arguments(...)
  moves <- moves_target(x, c(subscripts[!cpp_gaps(subscripts)], list(value)))
  for (notes in lapply(cpp_masks_above(.ctx$frame), cpp_notes)) {
    notes$penalty <- if (moves) 0 else 8 * max(notes$penalty, 0) + 1
    notes$withheld <- notes$penalty - 1
  }
  if (moves) assign_any(as_operand(x, .ctx), subscripts, value, .ctx)
}

# The bridge calls this for the `wrapper` of an assignment under gpu_run(). R's conditions name the
# whole assignment, which no frame has. It is the one in the running code with the same parts.
assignment_as_written <- function(wrapper) {
  asked <- function(f, ...) do.call(f, list(...), envir = wrapper)
  parts <- unname(as.list(asked(substitute, quote(list(...))))[-(1:2)])
  caller <- asked(sys.parent)
  code <- c(the$run$code, if (caller > 0) list(body(sys.function(caller))))
  for (call in cpp_walk_code(code)$subassignments) {
    if (identical(unname(c(as.list(call[[2]])[-(1:2)], list(call[[3]]))), parts)) return(call)
  }
  asked(sys.call, -1)
}

placed_subassign <- function(x, ..., value, .ctx) {
  subscripts <- if (...length() == 0) list(substitute()) else arguments(...)
  if (!missing(value)) assign_any(cpp_with_class(x), subscripts, value, .ctx)
}

moves_target <- function(x, others) {
  is_long_array <- function(x) is_gpu(x) && length(x) >= large_length
  is_numbers(x) && length(x) >= large_length && any(vapply(others, is_long_array, NA))
}

# Whether the call is what a `for` loop runs over, which would read a sequence back from the device.
is_loop_range <- function(.ctx) {
  for (state in cpp_masks_above(.ctx$frame)) {
    for (range in words_of(state)$ranges) if (identical(range, .ctx$call)) return(TRUE)
  }
  FALSE
}
