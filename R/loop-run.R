# Runs a task's iterations, a *stretch* at a time.
#
# A stretch ends before the first iteration that fails, and the kind of that site says what follows:
#
#   fails, warns, room    R runs that iteration, on the same draws, so an error or a warning is its
#                         own. Then the kernel goes on
#   uneven                R's draws do not follow one pattern, and the loop is refused
#   dependent             iterations touch each other's values, and the loop is refused
#
# A site with a guess that has proved wrong makes the loop be translated again. R's seed always
# ends where the iterations that are done leave it.

# The next iterations from `task$done` on. It signals a refusal, having drawn nothing for them.
next_stretch <- function(task) {
  seed <- NULL
  is_over <- FALSE
  on.exit(if (!is_over) restore_seed(seed))
  repeat {
    plan <- present_plan(task)
    if (plan$translation$has_draws) seed <- present_seed()
    stretch <- launch_stretch(task, plan)
    site <- stretch$site
    if (is.null(site$guess)) break
    restore_seed(seed)
    if (task$done == 0) task$key <- NULL
    forget_guess(task, site$guess)
  }
  if (!is.null(site)) count_take_over(task, site, plan$translation)
  if (!is.null(site) && !is.null(stretch$tape)) {
    restore_seed(stretch$tape$seed_at(stretch$end - stretch$first))
  }
  task$chunk <- if (is.null(site)) 4 * task$chunk else max(4 * (stretch$end - stretch$first), 1024)
  is_over <- TRUE
  the$compiled_iterations <- sum(the$compiled_iterations, stretch$end - stretch$first)
  c(stretch, list(seed = seed))
}

# A door leaves the plan by which it has just decided.
present_plan <- function(task) {
  plan <- if (is.null(task$plan)) plan_for(task) else task$plan
  task$plan <- NULL
  if (is_worth_probing(task, plan)) {
    probe_guesses(task, plan)
    plan <- plan_for(task)
  }
  plan
}

present_seed <- function() {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  globalenv()$.Random.seed
}

restore_seed <- function(seed) {
  home <- globalenv()
  if (!is.null(seed)) home[[".Random.seed"]] <- seed
}

# Probes iterations from all over the loop, until none proves a guess wrong. That spares compiles.
probe_guesses <- function(task, plan) {
  iterations <- unique(floor((task$count - 1) * (0:31 * 0.618) %% 1))
  repeat {
    found <- probe_loop(plan, iterations, enough = 3e7)
    keys <- unique(Filter(Negate(is.null), lapply(found$sites, `[[`, "guess")))
    if (length(keys) == 0) return(found)
    for (key in keys) forget_guess(task, key)
    plan <- plan_for(task)
  }
}

# Arrays on the device would have to be fetched for a probe.
is_worth_probing <- function(task, plan) {
  has_guess <- function(site) !is.null(site$guess)
  is.null(task$entry$is_built) && is.null(task$entry$iteration) &&
    any(vapply(plan$translation$sites, has_guess, NA)) &&
    !any(vapply(slot_values(plan), has_node, NA))
}

forget_guess <- function(task, key) {
  entry <- task$entry
  entry$wrong_guesses <- c(entry$wrong_guesses, list(key))
  entry$translations <- NULL
}

refuse_at <- function(code, reason, remedy = NULL) {
  refusal <- refusal_in(refuse(reason, remedy))
  refusal$code <- code
  stop(refusal)
}

refuse_uneven <- function(code) {
  refuse_at(code, "iterations differ in what they ask of R's generator", uneven_remedy)
}

# Each costs a launch, so R runs the rest of a loop that has many.
count_take_over <- function(task, site, translation) {
  if (site$kind == "uneven") refuse_uneven(site$code)
  if (site$kind == "dependent") refuse_at(site$code, "iterations are not independent")
  task$take_overs <- task$take_overs + 1
  if (task$is_explicit && site$kind == "warns" && !translation$catches_warnings) {
    task$heeds_warnings <- task$take_overs < 50
  } else if (task$take_overs > 60 + task$done / 100) {
    reasons <- c(
      fails = "many iterations meet a case that only R handles", warns = "many iterations warn",
      room = "a vector is too long for one thread"
    )
    refuse_at(site$code, reasons[[site$kind]])
  }
}

launch_stretch <- function(task, plan) {
  translation <- plan$translation
  first <- task$done
  pattern <- if (translation$source != "own") draw_pattern(task, plan)
  site <- if (translation$always_fails) utils::tail(translation$sites, 1)[[1]] else pattern$site
  if (!is.null(site)) {
    return(list(plan = plan, first = first, end = first, site = site))
  }
  values <- slot_values(plan)
  widths <- sum(as.double(values[translation$roles == "output"]), 1)
  end <- first + min(task$count - first, task$chunk, max(2^29 %/% widths, 1), most_taped(pattern))
  tape <- if (!is.null(pattern)) new_tape(pattern, end - first, task$call)
  draws <- if (is.null(tape)) own_draws(task, translation) else c(tape, list(key = NULL))
  outcome <- cpp_run_loop(
    translation$body, values, c(first, end), draws, task$heeds_warnings, task$call
  )
  note_launch(task, translation, values, outcome$capacities)
  site <- translation$sites[outcome$site][1][[1]]
  c(outcome[names(outcome) != "site"], list(plan = plan, first = first, tape = tape, site = site))
}

own_draws <- function(task, translation) {
  if (translation$has_draws && is.null(task$key)) task$key <- cpp_loop_key()
  list(key = task$key, count = 0L)
}

note_launch <- function(task, translation, values, capacities) {
  task$entry$is_built <- TRUE
  rooms <- which(translation$roles %in% c("local", "output"))
  grown <- rooms[capacities[rooms] > as.double(values[rooms])]
  translation$grown[grown] <- capacities[grown]
}

# Runs some iterations on the host, to see what they do. It leaves R's seed as it was.
probe_loop <- function(plan, iterations, key = NULL, enough = Inf, keeps_draws = FALSE) {
  seed <- if (plan$translation$source != "own") present_seed()
  on.exit(restore_seed(seed))
  values <- slot_values(plan)
  is_array <- plan$translation$roles %in% c("input", "target")
  values[is_array] <- lapply(values[is_array], host_values)
  found <- cpp_probe_loop(plan$translation$body, values, iterations, key, enough, keeps_draws)
  found$sites <- plan$translation$sites[found$statuses[found$statuses > 0]]
  found
}

host_values <- function(x) {
  if (is_gpu(x) || is_distant(x)) cpp_lend_host_copy(x) else x
}

# The output in `register`, for the iterations that are done: `capacity` numbers for each.
stretch_output <- function(stretch, register) {
  slot <- match(register, stretch$plan$translation$slots)
  values <- stretch$arrays[[slot]]
  wanted <- stretch$capacities[slot] * (stretch$end - stretch$first)
  if (length(values) > wanted) cpp_repeat(values, 1, wanted, new_shape(), NULL) else values
}

capacity_of <- function(stretch, register) {
  stretch$capacities[match(register, stretch$plan$translation$slots)]
}

# A new output, with one integer from each iteration.
scalar_output <- function(reg) {
  array <- new_register(machine_type_of(reg), "output", binding = known(1L))
  store_at(array, constant(0L), reg)
  array
}
