# nolint start: object_usage_linter. These use the helpers of other files.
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

# nolint end

# The look-ups that masks made while `expr` ran, in hundreds.
samples_taken <- function(expr) {
  before <- sum(the$samples_taken)
  force(expr)
  sum(the$samples_taken) - before
}

# Runs the code through all the doors. It must take few look-ups, however long it runs.
expect_rests <- function(code, most = 60, launches = 100) {
  as_function <- function(code) gpu_function(as.function(list(substitute(code)), parent.frame()))()
  for (door in list(quote(gpu_run), quote(with_gpu), as_function)) {
    arguments <- list(substitute(code), door = call("quote", door), least = 1e4)
    arguments$frame <- parent.frame()
    samples <- samples_taken(profile <- do.call(expect_as_plain, arguments))
    testthat::expect_lte(samples, most)
    testthat::expect_lte(profile$launches, launches)
  }
}
