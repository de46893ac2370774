# nolint start: object_usage_linter. These use the helpers of other files.
# How many iterations kernels completed while `expr` ran.
compiled_iterations <- function(expr) {
  before <- sum(gpuvec:::the$compiled_iterations)
  force(expr)
  sum(gpuvec:::the$compiled_iterations) - before
}

# `code` must give what it gives in plain R, with at least `count` iterations compiled.
expect_compiled <- function(code, count = 1, ..., tolerance = 1e-11, frame = parent.frame()) {
  code <- substitute(code)
  arguments <- list(code, ..., least = 1, tolerance = tolerance, frame = frame)
  done <- compiled_iterations(profile <- do.call(expect_as_plain, arguments))
  testthat::expect(done >= count, sprintf(
    "%.0f iterations were compiled in %s. %s", done, deparse1(code), toString(profile$lines$reason)
  ))
  invisible(profile)
}

# It must stay with R, for a reason that matches `reason`.
expect_left_to_r <- function(code, reason, ..., frame = parent.frame()) {
  arguments <- list(substitute(code), ..., least = 1, frame = frame)
  testthat::expect_identical(compiled_iterations(profile <- do.call(expect_as_plain, arguments)), 0)
  testthat::expect_match(toString(profile$lines$reason), reason)
}

# Each of `bodies` is the value of an iteration `i`, and may draw. They go into kernels some at a
# time, as a GPU takes long to compile each. A failure is traced to its body.
expect_bodies <- function(bodies, count = 12, before = NULL, frame = parent.frame()) {
  for (group in split(bodies, seq_along(bodies) %/% 8)) {
    if (is.null(difference_in_bodies(group, count, before, frame))) {
      testthat::succeed()
      next
    }
    found <- lapply(group, function(body) difference_in_bodies(list(body), count, before, frame))
    testthat::fail(paste(c("These bodies differ from R:", unlist(found)), collapse = "\n"))
  }
}

difference_in_bodies <- function(bodies, count, before, frame) {
  names <- lapply(paste0(".value", seq_along(bodies)), as.name)
  assignments <- Map(function(name, body) call("<-", name, body), names, bodies)
  f <- eval(call("function", formals(function(i) NULL), as.call(c(
    as.name("{"), before, assignments, as.call(c(quote(list), names))
  ))), frame)
  observe <- function(run) {
    set.seed(20)
    list(suppressWarnings(run()), globalenv()$.Random.seed)
  }
  expected <- observe(function() lapply(seq_len(count), f))
  withr::local_options(gpuvec.min_length = 1)
  done <- compiled_iterations(
    profile <- gpu_profile(observe(function() gpu_run(lapply(seq_len(count), f))))
  )
  found <- snapped_throughout(profile$value, expected, 1e-11)
  trouble <- if (!identical(found, expected)) {
    c(all.equal(found, expected, tolerance = 0), "NA and NaN, or types")[1:2]
  } else if (done < count / 2) {
    c(done, profile$lines$reason)
  }
  if (!is.null(trouble)) paste(deparse1(bodies[[1]]), "::", toString(trouble))
}
# nolint end
