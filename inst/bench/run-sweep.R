# Times an addition, a fused chain and a sum at lengths from 100 up, beside CuPy and base R.
#
#   Rscript run-sweep.R [longest] [file for the results, as CSV]

suppressPackageStartupMessages(library(gpuvec))
arguments <- commandArgs(trailingOnly = TRUE)
lengths <- round(10^seq(2, log10(as.double(c(arguments, 1e9)[1])), by = 0.5))
runs <- 21

work <- list(
  add = function(x, y) x + y,
  chain = function(x, y) exp(-x * x / 2) * y + 1,
  sum = function(x, y) sum(x)
)

# The median. Short work is repeated within a run, as the clock counts microseconds.
time_ms <- function(f, runs, warm_ups, repeats) {
  ms <- vapply(seq_len(warm_ups + runs), function(run) {
    started <- Sys.time()
    for (k in seq_len(repeats)) f()
    ended <- Sys.time()
    1000 * (as.double(ended) - as.double(started)) / repeats
  }, 0)
  median(utils::tail(ms, runs))
}

time_length <- function(length) {
  x <- gpu_eval(gpu_runif(length))
  y <- gpu_eval(gpu_runif(length))
  on_host <- if (length <= 1e8) as_host(list(x, y))
  repeats <- ceiling(1e4 / length)
  lapply(names(work), function(name) {
    f <- work[[name]]
    ours <- function(policy) {
      before <- gpuvec:::cpp_set_compile_policy(policy)
      on.exit(gpuvec:::cpp_set_compile_policy(before))
      time_ms(function() gpu_eval(f(x, y)), runs, 3, repeats)
    }
    base <- if (!is.null(on_host)) {
      is_long <- length > 1e6
      time_ms(function() f(on_host[[1]], on_host[[2]]), if (is_long) 1 else runs, !is_long, repeats)
    }
    data.frame(
      work = name, length = length, by = c("interpreted", "compiled", "base R"),
      ms = c(ours("never"), ours("always"), base, NA)[1:3]
    )
  })
}

# The pool takes memory from the driver once, at about 2 ms a GB, and that is left out.
if (gpu_available()) gpu_free(gpu_eval(gpu_fill(0, min(2e9, gpu_memory()$free / 32))))
results <- do.call(rbind, unlist(lapply(lengths, time_length), recursive = FALSE))
if (gpu_available()) {
  command <- c(system.file("bench", "sweep.py", package = "gpuvec"), runs, sprintf("%.0f", lengths))
  peer <- read.table(text = system2("python3", c("-B", shQuote(command)), stdout = TRUE))
  results <- rbind(results, data.frame(work = peer$V1, length = peer$V2, by = "CuPy", ms = peer$V3))
}
results <- transform(na.omit(results), ms = signif(ms, 3))
print(ftable(xtabs(ms ~ length + work + by, results), row.vars = 1), zero.print = "")
if (length(arguments) >= 2) write.csv(results, arguments[2], row.names = FALSE, quote = FALSE)
