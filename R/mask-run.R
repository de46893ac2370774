#' Run unchanged R code, on the device where that pays
#'
#' `gpu_run()` evaluates ordinary R code on ordinary data, and decides by itself which calls go to
#' the device. The value, the variables, the output, the warnings and the random numbers are those
#' of plain R. [gpu_script()] does the same for a file. [gpuvec-differences] has the few
#' exceptions, of which last digits are the usual one.
#'
#' A call goes to the device if it has a [device version][gpuvec-functions] and works on at least
#' `getOption("gpuvec.min_length")` elements, 100,000 by default. Its result stays there, as a
#' vector that any R code can read, with no class. So do data frames, and models such as `glm()`:
#' see [gpuvec-models]. [gpu_profile()] says where each statement ran, and why.
#'
#' A loop whose iterations are independent becomes one kernel: see [gpuvec-loops].
#'
#' Everything else is R's own. A loop or a function that finds no long work runs as R's byte code,
#' at R's speed. CUDA starts only once the calls that could use it would have taken R about 0.3
#' seconds, or a loop is sure to. The start takes about half a second, so a script of less than a
#' second can end later than in plain R. If the device has no room, the work goes on in R, with a
#' note.
#'
#' @section Random numbers:
#' | `draws` | Numbers under [set.seed()] |
#' |---|---|
#' | `"R"` | R's own, under any [RNGkind()], and `.Random.seed` ends where R leaves it |
#' | `"mixed"` | R's own for short draws, and those of [gpuvec-random] for long ones |
#' | `"gpu"` | the same, but gpuvec's in compiled loops, so that any independent loop compiles |
#'
#' With `"R"` and the default `RNGkind()`, the device makes the long draws of `runif()`, `rnorm()`,
#' `rlnorm()`, `rcauchy()`, `rlogis()` and `rweibull()`; of `rbinom()` for sizes up to 1,000 and
#' means below 30; and of `sample(replace = TRUE)` with no weights, or up to 200. Uniforms, counts
#' and samples are identical to R's. The others can differ in the last bit, as `log()` does. The
#' host makes the rest, because each takes a varying number of uniforms: permutations by gpuvec's
#' own code, which is a few times as fast as R's, and others such as `rexp()` by R's.
#'
#' @section Uploads:
#' A long plain vector is uploaded at its first costly use. A quick call, such as `sum()`, uploads
#' it only the second time. The upload is kept for as long as the statements, or the loop, call only
#' R's functions and your own. Other packages' code could change the vector in place, as data.table
#' does, so beside it each use uploads again.
#'
#' @section Reach:
#' Masks reach your own functions, S3 methods and sourced files, but not other packages' code. Nor
#' do they reach the operators of a function that R has compiled and that no variable or list holds.
#'
#' @param expr Any R code. It runs in the caller's frame, and assigns there.
#' @param draws `"R"`, `"mixed"` or `"gpu"`: see below. The innermost call's choice holds.
#' @return The value of `expr`.
#' @seealso `vignette("gpuvec")`; and [with_gpu()], to place the data yourself.
#' @export
#' @examples
#' set.seed(1)
#' gpu_run({
#'   x <- rnorm(1e6)
#'   mean(exp(x) > 2)
#' })
#' class(x)
#'
#' set.seed(1)
#' mean(exp(rnorm(1e6)) > 2)
gpu_run <- function(expr, draws = "R") {
  if (missing(expr)) abort_missing("expr", sys.call())
  run <- new_run(parent.frame(), check_draws(draws, sys.call()), sys.nframe())
  # Without gpu_run(), an error of the code itself would name the function around it.
  run$shown <- if (sys.nframe() > 1) sys.call(-1) else sys.call()
  on.exit(end_run(run))
  begin_run(run)
  result <- by_statement(substitute(expr), function(code) run_statement(run, code))
  if (result$visible) result$value else invisible(result$value)
}

# A *run* is one call of gpu_run() or gpu_script().
#
# Its mask binds every function that has a rule for placing, and lies on the search path, where all
# the user's functions see it as they are. R/mask-twins.R has the two exceptions. While the mask is
# on, R's JIT is off, because what it compiled then would stay slow.
new_run <- function(frame, draws, depth) {
  list2env(list(
    frame = new_splice(NULL, frame)$frame, draws = draws, depth = depth, outer = the$run,
    is_resting = FALSE, started = Sys.time()
  ))
}

begin_run <- function(run) {
  run$jit <- compiler::enableJIT(-1)
  run$before <- cpp_placing_counts(FALSE)
  run$samples <- the$samples
  the$run <- run
  if (is.null(run$outer)) cpp_begin_placing(if (may_have_gpu()) 0.3 else 0)
  # Another door's masks would give the class, and its own draws.
  states <- cpp_masks_above(run$frame)
  run$hidden <- lapply(Filter(function(state) state$kind == "user", states), lift_bindings)
  if (is.null(run$outer)) add_splice(run, globalenv())
  splice_above_package(run, run$frame)
  if (is.null(run$outer)) compiler::enableJIT(0) else set_resting(run, FALSE)
}

add_splice <- function(run, frame) {
  splice <- new_splice(NULL, frame, kind = "placing")
  run$splices <- c(run$splices, splice)
  insert_masks(splice)
}

end_run <- function(run) {
  on.exit(remove_run(run))
  end_statement(run)
  finish_run(run)
}

remove_run <- function(run) {
  lapply(rev(run$splices), remove_masks)
  lapply(run$hidden, restore_bindings)
  the$run <- run$outer
  the$samples <- run$samples
  if (is.null(run$outer)) {
    cpp_end_placing()
    # The mask may hold a script's last value.
    state <- the$top_state
    state$mask <- NULL
  } else {
    cpp_open_upload_cache(FALSE)
    cpp_set_only_read(c(run$outer$found$only_read, character()))
    lapply(placing_states(), lay_placing_mask)
  }
  if (!is.null(run$jit)) compiler::enableJIT(run$jit)
}

finish_run <- function(run) {
  settle_statement()
  is_idle <- cpp_placing_counts(FALSE)[["launches"]] == run$before[["launches"]]
  is_slow <- as.double(Sys.time()) - as.double(run$started) > 1
  if (is_idle && is_slow && is.null(run$outer) && is.null(the$fallbacks)) {
    note(paste("nothing in this run went to the device.", if (is.null(run$file)) {
      "gpu_profile() says why, for each statement."
    } else {
      "gpu_script(profile = TRUE) says why, for each line."
    }))
  }
}

# Raises the warnings of the values that are still lazy, and tells of work that went on in R.
settle_statement <- function() {
  .Call(`_gpuvec_cpp_raise_warnings`)
  trouble <- .Call(`_gpuvec_cpp_take_trouble`)
  if (nzchar(trouble)) note(paste("the work went on in R.", trouble))
}

may_have_gpu <- function() {
  if (is.null(the$has_driver)) the$has_driver <- any(file.exists(c("/dev/nvidiactl", "/dev/dxg")))
  the$has_driver && Sys.getenv("GPUVEC_BACKEND") != "cpu"
}

# These count places on the search path, where the mask has one.
position_functions <- c(
  "as.environment", "assign", "exists", "get", "ls", "objects", "parent.env", "pos.to.env"
)

placing_states <- function(run = the$run) {
  if (!is.null(run)) c(lapply(run$splices, `[[`, "state"), placing_states(run$outer))
}

# The mask on the search path keeps one state, so that a short run need not make its bindings anew.
placing_state <- function(mask, is_top) {
  state <- if (is_top) the$top_state
  if (is.null(state)) state <- fill_mask(mask, list(), "placing", is_spliced = TRUE)
  if (is_top) the$top_state <- state
  state$mask <- mask
  state$home <- parent.env(mask)
  attr(mask, "gpuvec_state") <- state
  lay_placing_mask(state)
  state
}

# Gives a mask the bindings that it has while the run is awake, or resting.
lay_placing_mask <- function(state) {
  notes <- cpp_notes(state)
  lasting <- c(search_path_functions, "apropos", "cmpfun", "find")
  if (is.null(notes$bindings)) {
    names <- c(
      placed_names(), position_functions, loop_words, "::", "map_dbl", "Vectorize", lasting
    )
    notes$bindings <- lapply(stats::setNames(nm = names), placing_binding, state)
  }
  run <- the$run
  if (length(state$mask) > 0) {
    rm(list = intersect(names(state$mask), names(notes$bindings)), envir = state$mask)
  }
  if (!run$is_resting) {
    cpp_lay_bindings(state$mask, notes$bindings)
    for (name in c("bs", "map_dbl", "ns", "splineDesign")) {
      if (is.null(cpp_owner_of(name, state$home))) unbind_name(state, name)
    }
  } else {
    cpp_lay_bindings(state$mask, notes$bindings[lasting])
    if (run$draws != "R") pin_draws(state)
  }
  if (!is.null(run$extras)) list2env(run$extras, state$mask)
}

placing_binding <- function(name, state) {
  force(name)
  function(value) {
    if (missing(value)) {
      .Call(`_gpuvec_cpp_look_up_placing`, state, name, environment(), the$namespace)
    } else {
      masked_binding(state, name, value)
    }
  }
}

# gpuvec's own draws change what the code means, so their masks never go.
pin_draws <- function(state) {
  is_pinned <- function(name) {
    if (the$run$draws == "gpu") depends_on_draws(records[[name]]) else records[[name]]$draws
  }
  for (name in c("::", Filter(is_pinned, placed_names()))) {
    value <- cpp_peek(name, state$mask)
    if (!is.null(value)) assign(name, place_value(value, name, state), state$mask)
  }
}

set_resting <- function(run, is_resting) {
  run$is_resting <- is_resting
  lapply(placing_states(), lay_placing_mask)
  outermost <- run
  while (!is.null(outermost$outer)) outermost <- outermost$outer
  compiler::enableJIT(if (is_resting) outermost$jit else 0)
  return_twins(run)
  if (!is_resting && !is.null(run$code)) lend_twins(run, cpp_survey_code(run$code, run$frame))
}

# The value of `code` and whether it is visible, as withVisible() gives them.
run_statement <- function(run, code) {
  run$code <- list(code)
  run$found <- found <- .Call(`_gpuvec_cpp_survey_code`, run$code, run$frame)
  the$samples <- NULL
  .Call(`_gpuvec_cpp_open_upload_cache`, found$is_sealed)
  .Call(`_gpuvec_cpp_set_only_read`, found$only_read)
  if (length(found$functions) > 0) lend_twins(run, found)
  result <- withVisible(evaluate_in_call(code, run$frame, run$shown))
  end_statement(run)
  may_hold_wrapper <- found$may_keep_wrappers || is.function(result$value)
  if (may_hold_wrapper) result[1] <- list(given_back(result$value))
  if (!is.null(the$reasons)) settle_statement()
  result
}

end_statement <- function(run) {
  run$code <- NULL
  if (run$is_resting) set_resting(run, FALSE)
  return_twins(run)
  for (name in if (isTRUE(run$found$may_keep_wrappers)) run$found$assigned) {
    give_variable_back(name, run$frame)
  }
}
