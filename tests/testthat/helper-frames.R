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
  steps <- paste0(path, "/", if (is.null(names(expected))) seq_along(expected) else names(expected))
  c(unlist(Map(first_difference, found, expected, steps)), paste(path, "names"))[[1]]
}

# The value, the warnings, the error and the seed that `code` leaves. Conditions name a function.
observe_call <- function(code, scope) {
  warnings <- list()
  worded <- function(condition) list(conditionMessage(condition), conditionCall(condition)[[1]])
  set.seed(22)
  result <- withCallingHandlers(
    tryCatch(list(value = eval(code, scope)), error = function(error) {
      check_declared(error)
      list(error = worded(error))
    }),
    warning = function(warning) {
      warnings[[length(warnings) + 1]] <<- worded(warning)
      invokeRestart("muffleWarning")
    }
  )
  if (is.null(result$error) && failure$is == "required") stop("This case gave a value.")
  c(result, list(warnings = warnings, seed = globalenv()$.Random.seed))
}

placed_by_hand <- function(x, least) {
  if (is.data.frame(x)) as_gpu_frame(x) else if (is_real(x) && length(x) >= least) as_gpu(x) else x
}

# Each of `calls` must give R's whole value, warnings, error and seed: under gpu_run() on plain
# `data`, and under with_gpu() with its data frames and long vectors on the device. With
# `on_device`, it must make launches and fetch nothing that is long.
expect_objects <- function(calls, data = list(), tolerance = 1e-10, on_device = TRUE, least = 100,
                           doors = c("gpu_run", "with_gpu"), tidy = identity) {
  withr::local_options(gpuvec.min_length = least, gpuvec.draws = "R")
  frame <- parent.frame()
  force(data)
  observe <- function(code, data) observe_call(code, list2env(data, parent = frame))
  opened <- function(result) {
    result <- as_host(result)
    if (is.null(result$error)) result["value"] <- list(tidy(result$value))
    laid_open(result)
  }
  for (code in calls) {
    expected <- opened(observe(code, data))
    for (door in doors) {
      given <- if (door == "gpu_run") data else lapply(data, placed_by_hand, least)
      profile <- gpu_profile(observe(call(door, code), given))
      found <- snapped_to(opened(profile$value), expected, tolerance)
      info <- paste(door, strtrim(deparse1(code), 200))
      expect_same(first_difference(found, expected), NULL, info)
      fetched <- profile$fallbacks$cause[profile$fallbacks$bytes >= 4 * least]
      if (on_device) {
        expect_same(c(unique(fetched), "no launch"[profile$launches == 0]), character(), info)
      }
    }
  }
}

# `body` in a compiled loop must give what R gives on the same draws.
expect_loop_fits <- function(body, data = list(), count = 4, tolerance = 1e-9) {
  scope <- list2env(data, parent = parent.frame())
  body <- substitute(body)
  run <- function(loop) withr::with_seed(8, outcome(eval(loop, scope)))
  expected <- run(bquote(replicate(.(count), .(body))))
  found <- run(bquote(gpu_replicate(.(count), .(body), draws = "R")))
  gaps <- abs(found$value - expected$value) / pmax(abs(expected$value), 1e-3)
  testthat::expect_lt(max(gaps, na.rm = TRUE), tolerance, label = strtrim(deparse1(body), 300))
  found$value[] <- ifelse(is.na(gaps), found$value, expected$value)
  expect_same(found, expected, deparse1(body))
}

without_noise <- function(fit) {
  fit$qr <- without_rounding_errors(fit$qr)
  without_rounding_errors(fit)
}

# nolint end
