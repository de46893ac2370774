# Evaluates `code` in plain R and under `door`, each in a new environment and from one seed. Both
# must give the same value, warnings, error and seed. Returns the profile of the second.
expect_as_plain <- function(code, ..., door = quote(gpu_run), least = 100, tolerance = 1e-12,
                            frame = parent.frame()) {
  code <- substitute(code)
  withr::local_options(gpuvec.min_length = least)
  observe <- function(code) {
    warnings <- list()
    set.seed(19)
    value <- withCallingHandlers(
      tryCatch(eval(code, new.env(parent = frame)), error = function(error) {
        check_declared(error)
        list(class(error), conditionMessage(error), conditionCall(error))
      }),
      warning = function(warning) {
        warnings[[length(warnings) + 1]] <<- warning
        invokeRestart("muffleWarning")
      }
    )
    list(value = value, warnings = warnings, seed = globalenv()$.Random.seed)
  }
  expected <- observe(code)
  profile <- gpu_profile(observe(as.call(list(door, code, ...))))
  found <- profile$value
  if (!identical(door, quote(gpu_run))) found <- as_host(found)
  expect_same(snapped_throughout(found, expected, tolerance), expected, deparse1(code))
  invisible(profile)
}

# Like snapped_to(), for objects and scale()'s attributes too.
snapped_throughout <- function(found, expected, tolerance) {
  is_data <- (is.atomic(found) || typeof(found) == "list") && typeof(found) == typeof(expected)
  if (!is_data || is.null(found) || length(found) != length(expected)) {
    return(found)
  }
  kept <- attributes(found)
  for (name in intersect(names(kept), c("scaled:center", "scaled:scale"))) {
    kept[[name]] <- snapped_to(kept[[name]], attr(expected, name), tolerance)
  }
  attributes(found) <- attributes(expected) <- NULL
  found <- if (is.list(found)) {
    Map(snapped_throughout, found, expected, tolerance)
  } else {
    snapped_to(found, expected, tolerance)
  }
  `attributes<-`(found, kept)
}

# The same, and the device must have done some of the work.
expect_placed <- function(code, ..., frame = parent.frame()) {
  code <- substitute(code)
  profile <- do.call(expect_as_plain, list(code, ..., frame = frame))
  testthat::expect(profile$launches > 0, paste("no launch for", deparse1(code)))
  invisible(profile)
}

# The output and the exit status of a script of these bytes, under Rscript and under gpu_script().
both_outputs <- function(bytes, args = character(), env = character()) {
  script <- withr::local_tempfile(fileext = ".R")
  writeBin(if (is.raw(bytes)) bytes else charToRaw(paste0(bytes, "\n", collapse = "")), script)
  rscript <- function(...) {
    withr::with_envvar(child_variables(env), suppressWarnings(system2(
      file.path(R.home("bin"), "Rscript"), shQuote(c("--vanilla", ...)),
      stdout = TRUE, stderr = TRUE, timeout = 300
    )))
  }
  call <- deparse1(bquote(gpuvec::gpu_script(.(script), .(args))))
  found <- rscript("-e", "options(gpuvec.min_length = 100)", "-e", call)
  is_note <- startsWith(found, "gpuvec: ")
  list(
    expected = rscript(script, args), notes = found[is_note],
    found = structure(found[!is_note], status = attr(found, "status"))
  )
}

expect_like_rscript <- function(bytes, ..., status = NULL) {
  outputs <- both_outputs(bytes, ...)
  testthat::expect_identical(outputs$found, outputs$expected)
  testthat::expect_identical(attr(outputs$found, "status"), status)
  invisible(outputs)
}

# The look-ups that masks made while `expr` ran, in hundreds.
samples_taken <- function(expr) {
  before <- sum(the$samples_taken)
  force(expr)
  sum(the$samples_taken) - before
}
