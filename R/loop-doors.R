# Decides whether a loop under one of the four doors is compiled, and says why not.
#
# The costs are modelled, from a few iterations that the interpreter runs on the host. Nothing is
# timed, so a script compiles the same loops in every run.

# Fewer could not fill two warps.
least_iterations <- 64

# In nanoseconds: the work that is worth a translation, NVRTC's work, CUDA's start, and all that a
# compiled loop costs the host.
translation_cost <- 5e7
compile_cost <- 3e8
start_cost <- 3e8
launch_cost <- 1e6

compiles_all <- function() {
  min_length() <= 1
}

# Whether a loop of `count` iterations is worth a look.
may_compile <- function(count) {
  isTRUE(count >= if (compiles_all()) 1 else least_iterations) && count < 2^31 &&
    !isTRUE(the$is_replaying) && !is_attempt()
}

# The value of `expr`, or NULL if the loop is refused, or the device cannot run it.
unless_refused_loop <- function(task, expr) {
  leave <- function(condition, text) {
    task$is_refused <- TRUE
    if (task$is_explicit) {
      restore_seed(task$seed)
      abort(
        "not_compiled", paste("This loop cannot be compiled.", text), task$call,
        list(code = condition$code)
      )
    }
    if (!is.null(the$reasons)) {
      note_reason(paste(loop_label(task, condition$code), "was not compiled.", text))
    }
    NULL
  }
  on_failure <- function(error) {
    if (task$is_explicit) stop(error) else leave(error, conditionMessage(error))
  }
  tryCatch(
    expr,
    gpuvec_refusal = function(refusal) {
      leave(refusal, if (is.null(refusal$code)) refusal$message else refusal_text(refusal))
    },
    gpuvec_out_of_memory = on_failure, gpuvec_unsupported = on_failure, gpuvec_forked = on_failure,
    gpuvec_cuda_error = on_failure
  )
}

loop_label <- function(task, code) {
  line <- line_of(code, task$written)
  sprintf(
    "The %s loop%s", label_for(task$code[[1]]), if (is.null(line)) "" else paste(" with line", line)
  )
}

# The line of the innermost statement of `within` that holds `code`, if R has kept its source.
line_of <- function(code, within) {
  holds <- function(part) {
    identical(part, code) || (is.call(part) && any(vapply(as.list(part), holds, NA)))
  }
  k <- if (is.call(within) && !is.null(code)) Position(holds, as.list(within))
  if (isTRUE(k > 0)) c(line_of(code, within[[k]]), attr(within, "srcref")[k][[1]])[1]
}

leave_to_r_loop <- function(text) {
  refuse_at(NULL, text)
}

# Signals a refusal unless compiling the task pays.
require_gain <- function(task) {
  entry <- entry_for(task)
  if (is_passed_over(task, entry)) leave_to_r_loop("")
  require_enough_work(task, entry)
  plan <- plan_for(task)
  if (plan$translation$always_fails) {
    refuse_at(utils::tail(plan$translation$sites, 1)[[1]]$code, "every iteration would fail")
  }
  guesses <- length(entry$wrong_guesses)
  if (!compiles_all()) {
    require_short_vectors(plan)
    if (task$draws != "gpu" || !plan$translation$has_draws) require_saving(task, plan)
  }
  entry$skips <- 0
  if (length(entry$wrong_guesses) == guesses) task$plan <- plan
}

# A loop that has been refused is looked at ever more rarely, unless it grows.
is_passed_over <- function(task, entry) {
  entry$calls <- entry$calls + 1
  must_look <- any(
    compiles_all(), task$draws == "gpu", !is.null(the$reasons), entry$calls > entry$skips,
    task$count > entry$count
  )
  if (must_look) {
    list2env(list(skips = entry$calls + min(entry$calls, 64), count = task$count), entry)
  }
  !must_look
}

# A translation takes some milliseconds, which a short loop must not pay.
require_enough_work <- function(task, entry) {
  if (!compiles_all() && task$draws != "gpu" && entry$most < translation_cost) {
    most <- task$count * most_cost_of(task)
    entry$most <- entry$most + most * (1 + turns_to_come())
    if (entry$most < translation_cost) leave_to_r_loop("R takes little time over it.")
  }
}

require_short_vectors <- function(plan) {
  spans <- vapply(
    plan$translation$spans, function(span) as.double(value_among(span, plan$values)), 0
  )
  if (any(spans >= min_length())) {
    leave_to_r_loop("Its vectors are long enough for the device one call at a time.")
  }
}

require_saving <- function(task, plan) {
  entry <- task$entry
  if (is.null(entry$is_built) || is.null(entry$iteration)) {
    entry$iteration <- iteration_cost(task, plan)
  }
  lanes <- cpp_loop_lanes()
  is_started <- !is.null(lanes)
  if (!is_started) lanes <- if (may_have_gpu()) Inf else 2
  in_r <- entry$iteration[["nanoseconds"]] * task$count
  saving <- in_r - compiled_cost(task, plan, entry$iteration, lanes)
  if (saving < in_r / 3) {
    entry$iteration <- NULL
    leave_to_r_loop("R takes little longer over it than the device would.")
  }
  entry$lost <- entry$lost + saving
  entry$skips <- 0
  is_ready <- is.finite(lanes) || isTRUE(entry$is_built)
  due <- if (is_ready) 0 else compile_cost + start_cost * !is_started
  if (entry$lost + saving * turns_to_come() < due) {
    cpp_credit_loop()
    leave_to_r_loop("It has not yet taken R as long as its compile would.")
  }
}

compiled_cost <- function(task, plan, iteration, lanes) {
  arrays <- slot_values(plan)[plan$translation$roles %in% c("input", "target")]
  crossing <- 2 * sum(lengths(Filter(Negate(has_node), arrays))) +
    packing_cost * task$count * sum(task$lists)
  # A GPU runs some 50,000 threads at a time, each slower than the interpreter.
  each_line <- if (is.finite(lanes)) 2.5 * task$count / lanes else 5 * ceiling(task$count / 5e4)
  launch_cost + crossing + each_line * iteration[["lines"]] + 40 * task$count * iteration[["taped"]]
}

# How often the `for` loops around this one are sure to come back to it.
turns_to_come <- function() {
  around <- Filter(function(loop) !is.null(loop$turns) && !may_break(loop), the$loops)
  prod(vapply(around, function(loop) loop$total - loop$turns[1] + 1, 0)) - 1
}

# R's `nanoseconds` and the interpreter's `lines` for one iteration, and the draws that are `taped`.
iteration_cost <- function(task, plan) {
  found <- probe_guesses(task, plan)
  if (length(found$sites) > length(found$statuses) / 2) {
    refuse_at(found$sites[[1]]$code, "most iterations would fail or warn")
  }
  requests <- matrix(found$plans[[1]], 3)
  is_taped <- plan$translation$source == "tape" && !is_resampling(requests)
  each <- c(nanoseconds = found$nanoseconds, lines = found$lines) / length(found$statuses)
  c(each, taped = is_taped * ncol(requests))
}

is_worth_compiling <- function(task) {
  isTRUE(unless_refused_loop(task, {
    require_gain(task)
    TRUE
  }))
}

# The array `x` as a door gives it.
as_door_result <- function(x, task, is_classed) {
  if (task$is_explicit || (is_classed && !task$is_placing)) {
    x
  } else if (task$is_placing) {
    cpp_without_class(x)
  } else {
    as_host(x)
  }
}
