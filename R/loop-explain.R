#' Show the kernels that an array or a loop would take
#'
#' It prints the passes, and computes none of them. For a loop that cannot be compiled, it prints
#' the reason. It needs no GPU.
#'
#' @param x A [gpu_array]; or the code of a `for` loop, or of a call of [gpu_replicate()],
#'   [gpu_map()], `replicate()`, `sapply()` or another of the functions in [gpuvec-loops]. Such a
#'   call's other arguments are evaluated, and its iterations are not.
#' @param draws For a loop that names none: see [gpu_run()].
#' @return The CUDA source of each pass, invisibly. For a loop it names no variable of yours.
#' @export
#' @examples
#' x <- as_gpu(faithful$waiting)
#' gpu_explain(exp(-(x - 70)^2 / 2))
#'
#' source <- gpu_explain(replicate(1e5, median(rnorm(15))))
#' gpu_explain(for (i in 2:272) x[i] <- x[i - 1] / 2)
gpu_explain <- function(x, draws = "R") {
  call <- sys.call()
  if (missing(x)) abort_missing("x", call)
  check_draws(draws, call)
  tasks <- tasks_in(substitute(x), parent.frame(), draws)
  invisible(if (is.null(tasks)) explain_array(x, call) else explain_loop(tasks))
}

explain_array <- function(x, call) {
  if (!inherits(x, "gpu_array") || !is_numbers(x)) {
    abort_argument("x", x, "a gpu_array, or the code of a loop", call)
  }
  passes <- if (has_node(x)) cpp_explain(x, call)
  if (length(passes) == 0) writeLines("No pass: its values are stored.")
  for (k in seq_along(passes)) {
    pass <- passes[[k]]
    steps <- if (length(pass$operations) > 0) {
      toString(sub("^[rz]_", "", pass$operations))
    } else {
      "a copy"
    }
    text <- sprintf(
      "Pass %d writes %s elements, and reads %s: %s.", k, format_count(pass$length),
      counted(pass$arrays, "array"), steps
    )
    writeLines(strwrap(text, 80, exdent = 2))
  }
  vapply(passes, `[[`, "", "source")
}

counted <- function(count, noun) {
  paste0(format_count(count), " ", noun, if (count != 1) "s")
}

# The ways to run the loop `code`, the best first. NULL if it is no loop.
tasks_in <- function(code, caller, draws) {
  name <- if (is.call(code)) function_name_in(code) else "?"
  tasks <- if (name == "for") {
    range <- eval(code[[3]], caller)
    levels <- if (is_iterable(range) && length(range) > 0) nested_levels(code, range, caller)
    lapply(rev(seq_along(levels)), function(depth) for_task(levels[seq_len(depth)], caller))
  } else if (name %in% c("gpu_map", "gpu_replicate")) {
    return(list(the$namespace[[paste0(name, "_task")]](frame_of_call(code, caller), caller, code)))
  } else if (!is.null(records[[name]]$iterates)) {
    Filter(
      Negate(is.null),
      list(records[[name]]$iterates(
        frame_of_call(code, caller), caller, function(count) isTRUE(count > 0)
      ))
    )
  }
  for (task in tasks) list2env(list(frame = caller, call = code, draws = draws), task)
  tasks
}

# The frame that the call would have.
frame_of_call <- function(code, caller) {
  f <- plain_function(eval(code[[1]], caller))
  code[[1]] <- as.function(c(formals(f), quote(environment())), environment(f))
  eval(code, caller)
}

explain_loop <- function(tasks) {
  text <- "It does not run over one or more numbers or texts, or it has an unusual argument."
  for (task in tasks) {
    plan <- tryCatch(checked_for_draws(task), gpuvec_refusal = identity)
    if (!inherits(plan, "gpuvec_refusal")) return(describe_plan(plan, task))
    text <- refusal_text(plan)
  }
  writeLines(strwrap(paste("R would run this loop.", text), 80, exdent = 2))
  character()
}

checked_for_draws <- function(task) {
  plan <- plan_for(task)
  if (plan$translation$source != "own") draw_pattern(task, plan)
  plan
}

describe_plan <- function(plan, task) {
  translation <- plan$translation
  count_of <- function(role, noun) counted(sum(translation$roles == role), noun)
  writeLines(sprintf("One pass, with a thread for each of %s.", counted(task$count, "iteration")))
  shape <- translation$shape
  print_fields(c(
    reads = paste(count_of("input", "array"), "and", count_of("scalar", "number")),
    keeps = paste(count_of("local", "vector"), "in each thread"),
    writes = if (length(shape$targets) > 0) toString(names(shape$targets)),
    totals = if (length(shape$totals) > 0) toString(names(shape$totals)),
    draws = if (translation$has_draws) draw_sources[[translation$source]]
  ))
  cpp_loop_source(translation$body, FALSE, TRUE)
}

draw_sources <- c(
  own = "gpuvec's", words = "R's, made on the device", tape = "R's, drawn beforehand"
)
