# nolint start: object_usage_linter. These use the helpers of other files.

# A data frame with each kind of column, and with `gaps` missing values in some.
mixed_frame <- function(rows = 300, gaps = 0, seed = 22) {
  withr::local_seed(seed)
  d <- data.frame(
    x = stats::rnorm(rows), z = stats::runif(rows), k = sample.int(12, rows, TRUE),
    g = factor(sample(c("b", "a", "c"), rows, TRUE), c("c", "a", "b")),
    o = ordered(sample(1:4, rows, TRUE)), s = sample(c("one", "Two", "three"), rows, TRUE),
    l = stats::runif(rows) > 0.4, day = as.Date("2020-01-01") + sample.int(40, rows, TRUE),
    w = stats::rexp(rows)
  )
  d$y <- 1 + d$x - d$z + as.integer(d$g) + stats::rnorm(rows)
  d$hit <- stats::rbinom(rows, 1, stats::plogis(d$x))
  d$count <- stats::rpois(rows, exp(1 + d$x / 4))
  d$size <- stats::rgamma(rows, 20, 4 + d$z)
  for (name in c("x", "k", "g", "s", "l", "day")) d[[name]][sample.int(rows, gaps)] <- NA
  d
}

# `x` with no environment in it, and with its attributes as items, so that all its numbers compare.
laid_open <- function(x) {
  if (is.function(x)) {
    return(deparse(x))
  }
  if (is.environment(x) || is.null(x)) {
    return(NULL)
  }
  found <- attributes(x)
  if (is.data.frame(x)) found$row.names <- .row_names_info(x, 0L)
  attributes(x) <- NULL
  if (is.call(x)) x <- Filter(function(part) !identical(part, substitute()), as.list(x))
  if (is.list(x)) x <- lapply(x, laid_open)
  if (length(found) == 0) x else c(list(value = x), lapply(found[sort(names(found))], laid_open))
}

# Where `found` first differs from `expected`, or NULL.
first_difference <- function(found, expected, path = "") {
  if (identical(found, expected)) {
    return(NULL)
  }
  if (!is.list(found) || !is.list(expected) || length(found) != length(expected)) {
    return(paste(path, toString(all.equal(expected, found, tolerance = 0)), typeof(found)))
  }
  labels <- c(expected$names, names(expected), seq_along(expected))
  for (k in seq_along(found)) {
    step <- if (identical(names(expected)[k], "value")) {
      toString(utils::head(expected$names, 20), 60)
    } else {
      c(names(expected)[k], k)[1]
    }
    inner <- first_difference(found[[k]], expected[[k]], paste0(path, "/", step))
    if (!is.null(inner)) return(inner)
  }
  paste(path, "names")
}

# Each of `calls` must give R's whole value, warnings, error and seed: under gpu_run() on plain
# `data`, and under with_gpu() with its data frames and long vectors on the device. With `on_device`,
# it must make launches and fetch nothing that is long.
expect_objects <- function(calls, data = list(), tolerance = 1e-10, on_device = TRUE, least = 100,
                           doors = c("gpu_run", "with_gpu"), tidy = identity) {
  withr::local_options(gpuvec.min_length = least, gpuvec.draws = "R")
  frame <- parent.frame()
  force(data)
  observe <- function(code, data) {
    warnings <- list()
    set.seed(22)
    value <- withCallingHandlers(
      tryCatch(list(eval(code, list2env(data, parent = frame))), error = function(error) {
        check_declared(error)
        list(NULL, conditionMessage(error), conditionCall(error)[[1]])
      }),
      warning = function(warning) {
        warnings[[length(warnings) + 1]] <<- list(
          conditionMessage(warning), conditionCall(warning)[[1]]
        )
        invokeRestart("muffleWarning")
      }
    )
    if (length(value) == 1 && failure$is == "required") stop("This case gave a value.")
    list(value = value, warnings = warnings, seed = globalenv()$.Random.seed)
  }
  opened <- function(result) {
    laid_open(
      replace(
        as_host(result), "value", list(c(list(tidy(as_host(result$value[[1]]))), result$value[-1]))
      )
    )
  }
  place <- function(x) {
    if (is.data.frame(x)) {
      as_gpu_frame(x)
    } else if (is_real(x) && length(x) >= least) {
      as_gpu(x)
    } else {
      x
    }
  }
  for (code in calls) {
    expected <- opened(observe(code, data))
    for (door in doors) {
      given <- if (door == "gpu_run") data else lapply(data, place)
      profile <- gpu_profile(observe(call(door, code), given))
      found <- snapped_to(opened(profile$value), expected, tolerance)
      info <- paste(door, strtrim(deparse1(code), 200))
      expect_same(first_difference(found, expected), NULL, info)
      if (on_device) {
        fetched <- profile$fallbacks[profile$fallbacks$bytes >= 4 * least, ]
        expect_same(
          c(unique(fetched$cause), if (profile$launches == 0) "no launch"), character(), info
        )
      }
    }
  }
}

# nolint end
