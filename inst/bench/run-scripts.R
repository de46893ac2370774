# Times the jobs of scripts.R under gpu_run() and in base R. The method is in README.md.
#
#   Rscript run-scripts.R [share of the full size] [pattern for the jobs' names or groups]

suppressPackageStartupMessages(library(gpuvec))

groups <- source(system.file("bench", "scripts.R", package = "gpuvec"))$value
arguments <- commandArgs(trailingOnly = TRUE)
share <- as.double(c(arguments, 1)[1])
pattern <- c(arguments[-1], "")[1]

# The seconds of each of `times` calls, and the last value.
timed <- function(f, times) {
  seconds <- numeric(times)
  for (k in seq_len(times)) {
    set.seed(2)
    gc()
    started <- Sys.time()
    value <- as_host(suppressMessages(f()))
    seconds[k] <- as.double(Sys.time()) - as.double(started)
  }
  list(first = seconds[1], seconds = median(if (times > 1) seconds[-1] else seconds), value = value)
}

# The same job with its data placed by hand, transfers included. Its numbers are R's too.
by_hand <- function(run, data, group) {
  place <- function(x) {
    if (is.data.frame(x)) lapply(x, as_gpu) else if (length(x) > 1) as_gpu(x) else x
  }
  if (group == "sequential") {
    converted <- gpu_function(run)
    function() do.call(converted, data)
  } else {
    converted <- gpu_function(run, draws = "R")
    function() do.call(converted, lapply(data, place))
  }
}

run_job <- function(name, group) {
  job <- groups[[group]][[name]]
  set.seed(1)
  data <- job$make(share)
  times <- if (group == "sequential") 3 else 9
  run <- job$run
  call <- as.call(c(quote(run), lapply(seq_along(data), function(k) bquote(data[[.(k)]]))))
  frame <- environment()
  base <- timed(function() eval(call, frame), if (group == "sequential") times else 1)
  placed <- timed(function() eval(bquote(gpu_run(.(call))), frame), times)
  hand <- timed(by_hand(run, data, group), times)
  for (found in list(placed, hand)) stopifnot(all.equal(found$value, base$value, tolerance = 1e-8))
  data.frame(
    job = name, base_r = base$seconds, first = placed$first, gpu_run = placed$seconds,
    gpu_function = hand$seconds, ratio = base$seconds / placed$seconds,
    to_hand = placed$seconds / hand$seconds
  )
}

print(gpu_info())
cat("\nSeconds. ratio = base_r / gpu_run; to_hand = gpu_run / gpu_function\n")
for (group in names(groups)) {
  names <- Filter(function(name) any(grepl(pattern, c(name, group))), names(groups[[group]]))
  if (length(names) > 0) {
    cat("\n", group, "\n", sep = "")
    results <- do.call(rbind, lapply(names, run_job, group))
    print(results, digits = 3, row.names = FALSE, right = FALSE)
  }
}
