# How masks come off code that has no use for them, so that it runs at R's own speed.
#
# The bridge weighs look-ups against long work (src/bridge/runtime/idleness.h). After each hundred
# that found none, it takes a *sample* of the stack. Straight code is left alone, because it is soon
# over, and the long work may come next. But if two samples share a frame that repeats the code,
# the masks *rest* until that frame returns:
#
#   a loop                    goes on as byte code: see R/mask-loops.R
#   lapply(), optim(), ...    has called the user's function in both
#   a recursive function      rests as a whole
#
# Under gpu_run() a resting mask is empty, and R compiles functions as usual. Under the other two
# doors it keeps the names that change meaning, as ordinary bindings, and the user's functions stand
# for the copies of R/mask-lean.R. Those masks rest only where the code can reach no array, and any
# use of the device wakes them.

# A loop of few turns may be going through sizes, so it rests only after all the samples that are
# kept.
few_turns <- 20
samples_kept <- 24

# A sample takes as long as a hundred calls on short arrays. So where arrays have kept the masks
# awake, the next ones are skipped, for as long as the same loop goes on using the device.
note_refusal <- function() {
  the$refusal <- list(loop = the$loops[length(the$loops)], left = 32, calls = cpp_device_calls())
}

is_spared_a_sample <- function() {
  refusal <- the$refusal
  calls <- cpp_device_calls()
  goes_on <- !is.null(refusal) && refusal$left > 0 && calls > refusal$calls &&
    identical(refusal$loop, the$loops[length(the$loops)])
  the$refusal <- if (goes_on) list(loop = refusal$loop, left = refusal$left - 1, calls = calls)
  goes_on
}

# The bridge calls this, and so does a loop.
consider_rest <- function(state) {
  if (is_spared_a_sample()) {
    return()
  }
  depth <- sys.nframe() - 1
  the$samples_taken <- sum(the$samples_taken, 1)
  if (cpp_take_was_busy()) the$samples <- NULL
  marks <- cpp_frame_marks(sys.frames())
  older <- the$samples$older
  latest <- the$samples$latest
  kept <- utils::tail(older, samples_kept - 1)
  the$samples <- list(older = c(kept, list(marks)), latest = list(marks))
  shared <- vapply(c(utils::head(older, 1), latest), function(sample) {
    both <- seq_len(min(length(sample), depth))
    match(FALSE, c(sample[both] == marks[both], FALSE)) - 1
  }, 0)
  # The wider scope may be refused, as where it reaches an array.
  is_resting <- length(older) == samples_kept &&
    ask_to_rest(lasting_scope(shared[1], depth, state), depth, state)
  if (!is_resting && !is.null(latest)) {
    scope <- repeating_frame(shared[length(shared)], depth, state)
    if (!has_few_turns(scope)) ask_to_rest(scope, depth, state)
  }
}

# Returns whether the masks rest now. A loop that is not yet byte code decides at its next turn.
ask_to_rest <- function(scope, depth, state) {
  if (is.environment(scope)) ask_to_pause(scope)
  if (is.environment(scope) && scope$is_compiled) scope <- scope$depth
  is.numeric(scope) && may_rest_within(scope, state) && rest_within(scope, depth, state)
}

lasting_scope <- function(shared, depth, state) {
  scope <- repeating_frame(shared, depth, state)
  if (is.null(scope)) evaluating_frame(shared, state) else scope
}

# `scope` is a loop, or the number of a frame such as that of lapply().
has_few_turns <- function(scope) {
  if (is.environment(scope)) {
    return(max(scope$turns[1], scope$done, scope$total[is.finite(scope$total)], 0) <= few_turns)
  }
  !is.null(scope) && exists("X", sys.frame(scope), inherits = FALSE) &&
    isBaseNamespace(environment(sys.function(scope))) &&
    length(cpp_peek("X", sys.frame(scope))) <= few_turns
}

# data.table, dplyr and nls() evaluate the user's expressions many times, with no call of a function
# of the user's. Base R's functions that evaluate code do so once.
evaluating_frame <- function(shared, state) {
  k <- max(which(!are_own_frames(shared)), 0)
  home <- if (state$kind == "placing" && k > the$run$depth) environment(sys.function(k))
  is_package <- !is.null(home) && !is_users(sys.function(k), state$home)
  if (is_package && !isBaseNamespace(topenv(home))) k
}

# The running loop, or the number of the frame, among the first `shared`, that repeats the code.
repeating_frame <- function(shared, depth, state) {
  # R's compiler looks names up too, and must see the same ones throughout.
  if (any(vapply(max(depth - 4, 1):depth, is_compiler_frame, NA))) {
    return(NULL)
  }
  door <- if (state$kind == "placing") the$run$depth else 0
  loop <- Find(function(loop) loop$depth <= shared & loop$depth > door, the$loops, right = TRUE)
  callers <- callers_of_user_code(depth, state)
  caller <- max(callers[callers <= shared], 0)
  if (!is.null(loop) && loop$depth > caller) {
    return(loop)
  }
  if (caller > door) repeating_caller(caller, callers[callers > door], state)
}

repeating_caller <- function(caller, callers, state) {
  f <- sys.function(caller)
  is_same <- function(k) identical(body(sys.function(k)), body(f))
  calls_of_f <- if (is_users(f, state$home)) Filter(is_same, callers)
  if (length(calls_of_f) > 1) min(calls_of_f) else if (may_repeat(f, state)) caller
}

is_compiler_frame <- function(k) {
  identical(environment(sys.function(k)), asNamespace("compiler"))
}

# The innermost frame of a function of the user's, that of its caller, and so on.
callers_of_user_code <- function(depth, state) {
  parents <- sys.parents()
  is_users_frame <- function(k) is_users(sys.function(k), state$home)
  k <- Find(is_users_frame, which(!are_own_frames(depth)), right = TRUE, nomatch = 0)
  callers <- integer()
  while (k > 0 && !k %in% callers) {
    callers <- c(callers, k)
    k <- parents[k]
  }
  callers
}

# Byte code may hold loops that no mask sees, and a wrapper such as vapply()'s holds R's. source()
# runs straight code.
may_repeat <- function(f, state) {
  if (!is.null(attr(f, "gpuvec_name"))) f <- attr(f, "gpuvec_original")
  is_compiled(f) && !identical(f, source) && !identical(f, sys.source) &&
    !(state$kind == "user" && is_under_masks(environment(f)) && is_users(f, state$home))
}

rest_within <- function(scope, depth, state) {
  frames <- c(scope, Filter(function(k) k > scope, which(!are_own_frames(depth))))
  # Without twins, R would not have compiled the functions in these frames either.
  is_surveyed <- state$kind == "user" || !is.null(the$run$loans)
  found <- if (is_surveyed) lapply(frames, survey_frame, state)
  has_arrays <- function(found) found$reaches_arrays || length(found$handles) > 0
  rest <- if (state$kind == "placing") {
    rest_placing_masks()
  } else if (!any(vapply(found, has_arrays, NA))) {
    states <- unlist(lapply(frames, function(k) cpp_masks_above(sys.frame(k))))
    rest_classed_masks(c(state, states), unlist(lapply(found, `[[`, "redefined")))
  }
  if (is.null(rest) && state$kind != "placing") note_refusal()
  if (!is.null(rest)) {
    for (each in found) lend_compiled(each, rest, state)
    add_exit(sys.frame(scope), as.call(list(end_rest, rest)))
  }
  !is.null(rest)
}

# Under gpu_run() a statement's end wakes the masks. Under the other doors nothing would, so their
# rest must not outlast the door, nor hang on an exit that the code may replace.
may_rest_within <- function(scope, state) {
  if (state$kind == "placing") {
    return(!the$run$is_resting)
  }
  is_masked_frame <- function(k) length(cpp_masks_above(sys.frame(k))) > 0
  !is.null(Find(is_masked_frame, seq_len(scope))) &&
    !"on.exit" %in% all.names(body(sys.function(scope)))
}

# Of a package's function, only the arguments are the user's.
survey_frame <- function(k, state) {
  f <- sys.function(k)
  code <- if (is_users(f, state$home)) code_of(f) else lapply(names(formals(f)), as.name)
  cpp_survey_code(code, sys.frame(k))
}

rest_placing_masks <- function() {
  if (!the$run$is_resting) {
    set_resting(the$run, TRUE)
    begin_rest()
    list2env(list(run = the$run))
  }
}

begin_rest <- function() {
  the$samples$latest <- NULL
  probe_running_loops()
  note_rest()
}

end_rest <- function(rest) {
  lapply(rev(rest$loans), end_loan)
  run <- rest$run
  if (!is.null(run) && run$is_resting && identical(run, the$run)) set_resting(run, FALSE)
  lapply(rest$lifted, restore_bindings)
  the$rests <- Filter(function(other) !identical(other, rest), the$rests)
  cpp_wake_on_device_call(length(the$rests) > 0)
  rest$run <- rest$lifted <- rest$loans <- NULL
}

# The bridge calls this.
wake_classed_masks <- function() {
  lapply(the$rests, end_rest)
}

# `redefined` are the names that the code may give new values, whose bindings must stay active.
rest_classed_masks <- function(states, redefined) {
  rest <- list2env(list(redefined = redefined))
  for (state in states) rest_mask(state, rest)
  the$rests <- c(the$rests, rest)
  cpp_wake_on_device_call(TRUE)
  begin_rest()
  rest
}

# Takes all the bindings off a mask, and returns what restore_bindings() needs.
lift_bindings <- function(state) {
  lifted <- list(state = state, names = names(state$mask))
  rm(list = lifted$names, envir = state$mask)
  lifted
}

restore_bindings <- function(lifted) {
  state <- lifted$state
  rm(list = intersect(names(state$mask), lifted$names), envir = state$mask)
  for (name in lifted$names) bind_name(state, name)
  notes <- cpp_notes(state)
  notes$rest <- notes$made <- NULL
  notes$may_rest <- TRUE
}

# A function that R has compiled under the mask calls its loops by name, and so `keeps_loops`.
rest_mask <- function(state, rest, keeps_loops = TRUE) {
  notes <- cpp_notes(state)
  if (state$kind != "user" || !is.null(notes$rest)) {
    return()
  }
  words_of(state)
  lifted <- lift_bindings(state)
  rest$lifted <- c(rest$lifted, list(lifted))
  notes$rest <- rest
  rm("may_rest", envir = notes)
  for (name in if (keeps_loops) lifted$names else setdiff(lifted$names, loop_words)) {
    keep_at_rest(state, name, rest)
  }
}

keep_at_rest <- function(state, name, rest) {
  kind <- cpp_binding_kinds(name, state$home)
  value <- cpp_peek(name, state$home)
  record <- if (is.function(value)) record_of(value, name)
  if (kind == "unbound" || (!is.null(record) && !changes_meaning(record))) {
    return()
  }
  if (!is.function(value) || name %in% c(rest$redefined, "~")) {
    return(bind_name(state, name))
  }
  notes <- cpp_notes(state)
  notes$has_lent <- TRUE
  meaning <- function() lean_meaning(reach_value(value, name, state), record, notes)
  do.call(delayedAssign, list(name, as.call(list(meaning)), baseenv(), state$mask))
}

# Whether its mask matters even where no array is in sight.
changes_meaning <- function(record) {
  record$otherwise == "placing" || record$hides_class || identical(record$version, see_through) ||
    record$name == "parent.env" || (!is.null(record$lookup) && record$name != "[<-")
}
