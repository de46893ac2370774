# Times the jobs of simulations.R under gpu_run(), in base R, and by their rewrites. The method is
# in README.md.
#
#   Rscript run-simulations.R [share of the full size] [pattern for the jobs' names] [--no-peers]

suppressPackageStartupMessages(library(gpuvec))

path_of <- function(file) system.file("bench", file, package = "gpuvec")
jobs <- source(path_of("simulations.R"))$value
arguments <- commandArgs(trailingOnly = TRUE)
has_peers <- !"--no-peers" %in% arguments && gpu_info()$backend == "cuda"
arguments <- setdiff(arguments, "--no-peers")
share <- as.double(c(arguments, 1)[1])
jobs <- jobs[grepl(c(arguments[-1], "")[1], names(jobs))]

# The seconds of the first call, the median of the others, and the value.
timed <- function(job, n, draws = NULL, times = 1) {
  run <- job$run # nolint: object_usage_linter. The code below calls it.
  data <- if (!is.null(job$make)) job$make(n)
  code <- if (is.null(data)) quote(run(n)) else quote(run(n, data))
  if (!is.null(draws)) code <- bquote(gpu_run(.(code), draws = .(draws)))
  seconds <- numeric(times)
  for (k in seq_len(times)) {
    set.seed(1)
    gc()
    started <- Sys.time()
    value <- suppressMessages(eval(code))
    seconds[k] <- as.double(Sys.time()) - as.double(started)
  }
  list(first = seconds[1], seconds = median(if (times > 1) seconds[-1] else seconds), value = value)
}

# With R's draws, where the iterations all draw alike. Its seconds are scaled to the full count.
with_r_draws <- function(job, n, few, base) {
  small <- withr::with_options(list(gpuvec.min_length = 1), gpu_profile(timed(job, few, "R")))
  stopifnot(all.equal(small$value$value, base$value, tolerance = 1e-8))
  if (any(grepl("not compiled", small$lines$reason))) {
    NA
  } else {
    timed(job, n / 20, "R", 3)$seconds * 20
  }
}

run_job <- function(job) {
  n <- job$size * share
  few <- max(ceiling(n / 10000), 100)
  timed(job, 70)
  base <- timed(job, few)
  own <- timed(job, n, "gpu", 6)
  draws <- if (!is.null(job$draws)) timed(list(run = job$draws), n / 20)$seconds * 20 else NA
  data.frame(
    base_r = base$seconds * n / few, first = own$first, gpu = own$seconds,
    r_draws = with_r_draws(job, n, few, base), draws_alone = draws, value = own$value
  )
}

peer_times <- function() {
  sizes <- vapply(jobs, `[[`, 0, "size") * share
  found <- read.table(
    text = system2(
      "python3", c(path_of("simulations.py"), paste0(names(jobs), "=", sizes)), stdout = TRUE
    )
  )
  found <- found[order(found[[3]]), ]
  stats::setNames(
    found[match(names(jobs), found[[1]]), 2:4], c("peer", "peer_seconds", "peer_value")
  )
}

print(gpu_info())
results <- do.call(rbind, lapply(jobs, run_job))
if (has_peers) {
  results <- cbind(results, peer_times())
  stopifnot(abs(results$value / results$peer_value - 1) < 0.02 / sqrt(share))
  results$ratio <- results$peer_seconds / results$gpu
}
cat("\nSeconds. ratio = peer_seconds / gpu\n")
print(format(results[!grepl("value", names(results))], digits = 3, scientific = FALSE), width = 120)
if (has_peers) {
  cat("Geometric mean of the ratios:", format(exp(mean(log(results$ratio))), digits = 3), "\n")
}
