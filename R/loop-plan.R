# Finds or makes the translation of a loop.
#
# A *task* is one run of a loop: an environment with these fields.
#
#   code      what tells this loop from others      count    of its iterations
#   roots     a list of the values that it is given  done     how many of them are over
#   build     makes its body, from those as known    draws    the door's choice
#   frame     the user's                             call     the user's
#
# A *plan* is a translation, with the values of its prelude at this moment.

new_task <- function(code, roots, count, build, ...) {
  list2env(parent = emptyenv(), list(
    code = code, roots = roots, count = count, build = build, done = 0, take_overs = 0, chunk = Inf,
    heeds_warnings = TRUE, is_explicit = FALSE, ...
  ))
}

# All that is remembered of one loop: its translations, the guesses that failed, and its costs.
entry_for <- function(task) {
  if (is.null(task$entry)) {
    task$source <- if (task$draws == "gpu") "own" else source_for_r()
    task$longest_draw <- if (task$draws == "mixed") min_length() else Inf
    is_patient <- task$is_explicit || compiles_all() || task$count >= 1000
    task$longest_hoisted <- if (is_patient) Inf else min_length()
    key <- list(task$code, task$source, task$longest_draw, task$longest_hoisted)
    if (is.null(the$entries) || utils::numhash(the$entries) > 500) the$entries <- utils::hashtab()
    if (is.null(utils::gethash(the$entries, key))) {
      utils::sethash(the$entries, key, list2env(list(most = 0, lost = 0, skips = 0, calls = 0)))
    }
    task$entry <- utils::gethash(the$entries, key)
  }
  task$entry
}

# The source of R's own draws. With no seed yet, R will make one for the kinds that are set.
source_for_r <- function() {
  kinds <- RNGkind()
  if (any(kinds %in% c("Box-Muller", "user-supplied"))) {
    "hidden"
  } else if (identical(kinds[1:2], c("Mersenne-Twister", "Inversion"))) {
    "words"
  } else {
    "tape"
  }
}

# It signals the refusal of a loop that has no translation.
plan_for <- function(task) {
  entry <- entry_for(task)
  outer <- the$forces_arguments
  on.exit(the$forces_arguments <- outer)
  the$forces_arguments <- task$is_explicit && task$draws == "gpu"
  for (translation in entry$translations) {
    values <- unless_noisy(run_prelude(translation$steps, task$roots))
    if (!is.null(values)) return(checked_plan(translation, values))
  }
  plan <- translate_task(task)
  if (!plan$is_particular) {
    entry$translations <- c(list(plan$translation), utils::head(entry$translations, 7))
  }
  checked_plan(plan$translation, plan$values)
}

checked_plan <- function(translation, values) {
  if (!is.null(translation$refusal)) stop(translation$refusal)
  list(translation = translation, values = values)
}

translate_task <- function(task) {
  # An argument that is evaluated meanwhile may run a loop of its own.
  outer <- as.list(unit)
  on.exit({
    rm(list = names(unit), envir = unit)
    list2env(outer, unit)
  })
  all_loop_rules()
  lessons <- utils::hashtab()
  for (key in task$entry$wrong_guesses) utils::sethash(lessons, key, TRUE)
  translation <- new.env(parent = emptyenv())
  for (pass in 1:30) {
    begin_pass(task, lessons)
    translation$refusal <- refusal_in(finish_pass(task, translation))
    if (!unit$is_stale) break
  }
  if (unit$is_stale) {
    translation$refusal <- refusal_in(refuse("the types of its variables do not settle"))
  }
  translation$steps <- unit$steps
  list(translation = translation, values = unit$values, is_particular = unit$is_particular)
}

begin_pass <- function(task, lessons) {
  begin_code()
  list2env(envir = unit, list(
    lessons = lessons, is_stale = FALSE, is_particular = FALSE, is_quiet = FALSE, steps = list(),
    values = list(), outer = new.env(), converted = new.env(), texts = character(),
    call = task$call, stack = list(), running = list(), regions = list(), carried = NULL,
    counters = list(), draw_sites = 0L, longest_draw = task$longest_draw, assigned = NULL,
    user_frame = task$frame, may_guess = length(task$entry$wrong_guesses) < 8, reads_arrays = FALSE,
    setup = nested_block(), goes_past_failures = FALSE, catches_warnings = FALSE,
    has_attributes = FALSE, may_drop_levels = FALSE
  ))
  unit$longest_hoisted <- task$longest_hoisted
  unit$source <- if (has_learnt("needs tape")) "tape" else task$source
  unit$iteration <- new_register("i32", "iteration")
  unit$stream <- new_register("i32", "stream")
}

# NULL if `expr` ends well. A rule that meets a case that it lacks may just stop.
refusal_in <- function(expr) {
  tryCatch(
    {
      withCallingHandlers(expr, error = function(error) {
        if (!is_time_limit(error) && !inherits(error, "gpuvec_error") &&
              !isTRUE(getOption("gpuvec.debug_loops"))) {
          refuse(
            "it cannot be compiled as it is used here",
            "See ?`gpuvec-loops` for the cases that can."
          )
        }
      })
      NULL
    },
    gpuvec_refusal = identity,
    stackOverflowError = function(error) refusal_in(refuse("it is nested too deeply"))
  )
}

finish_pass <- function(task, translation) {
  knowns <- lapply(seq_along(task$roots), function(k) {
    add_step(call("[[", quote(roots), k), task$roots[[k]])
  })
  translation$shape <- NULL
  translation$always_fails <- !goes_on(
    translation$shape <- do.call(task$build, knowns, quote = TRUE)
  )
  has_draws <- unit$draw_sites > 0
  if (has_draws && unit$source == "hidden") {
    refuse("that RNGkind() has a state that cannot be put back", uneven_remedy)
  }
  translation$source <- if (has_draws) unit$source else "own"
  if (translation$source != "own") {
    require_that(op("is_spent", unit$stream, c(unit$counters$R, constant(0L))[1]), "uneven")
  }
  if (!unit$is_stale) {
    list2env(envir = translation, list(
      body = finish_code(translation$source), has_draws = has_draws, sites = unit$sites,
      catches_warnings = unit$catches_warnings,
      texts = unit$texts, reads_arrays = unit$reads_arrays, line_count = unit$line_count,
      spans = lapply(unit$spans, reference_to), grown = numeric(length(unit$bindings)),
      slots = vapply(unit$bindings, `[[`, 0L, "register"),
      roles = vapply(unit$bindings, function(binding) unit$registers[[binding$register]][[1]], ""),
      bindings = lapply(unit$bindings, function(binding) reference_to(binding$known))
    ))
  }
}

uneven_remedy <- 'Use `draws = "gpu"`.'

# A launch's arguments, one for each slot. Arrays start with the room that they needed last time.
slot_values <- function(plan) {
  translation <- plan$translation
  values <- lapply(translation$bindings, value_among, plan$values)
  is_room <- translation$roles %in% c("local", "output")
  rooms <- pmin(as.double(values[is_room]), most_elements)
  values[is_room] <- pmax(rooms, translation$grown[is_room])
  values
}

# A sentence for the profile, or for an error.
refusal_text <- function(refusal) {
  code <- statement_text(refusal$code)
  if (nchar(code) > 60) code <- paste0(strtrim(code, 57), "...")
  paste(c(sprintf("At `%s`, %s.", code, refusal$message), refusal$remedy), collapse = " ")
}
