# Shows how time and memory grow with the number of steps, and what collecting garbage costs.
#
#   Rscript run-scaling.R [fewest steps]

suppressPackageStartupMessages(library(gpuvec))
fewest <- as.double(c(commandArgs(trailingOnly = TRUE), 1e3)[1])
x <- as_gpu(runif(1000))

work <- list(
  "a long loop" = function(steps) {
    y <- x
    for (step in seq_len(steps)) y <- y + 1.5 * x
    y
  },
  "many small arrays" = function(steps) lapply(seq_len(steps), function(step) gpu_eval(x + step)),
  "many assignments" = function(steps) {
    y <- gpu_fill(0, steps)
    for (step in seq_len(steps)) y[step] <- step
    y
  }
)

measure <- function(expr) {
  gpu_gc()
  used <- gpu_memory(reset_peak = TRUE)$used
  collected <- gpuvec:::cpp_collections()[["seconds"]]
  seconds <- gpu_profile(expr)$seconds
  data.frame(
    seconds = signif(seconds, 3), peak_mb = round((gpu_memory()$peak - used) / 1e6, 2),
    collecting = round((gpuvec:::cpp_collections()[["seconds"]] - collected) / seconds, 3)
  )
}

cat("x <- gpu_eval(x + 1), with no limit; `collecting` is its share of the time\n")
increment <- function(length, rounds) {
  y <- gpu_fill(0, length)
  for (round in seq_len(rounds)) y <- gpu_eval(y + 1)
}
sizes <- if (gpu_available()) 10^(6:8) else 1e6
print(do.call(rbind, lapply(sizes, function(length) {
  rounds <- fewest * (if (gpu_available()) 20 * sqrt(1e6 / length) else 0.5)
  increment(length, rounds / 10)
  cbind(length, rounds = round(rounds), measure(increment(length, rounds)))
})), row.names = FALSE)

cat("\n")
for (f in work) gpu_eval(f(fewest))
cases <- expand.grid(steps = fewest * c(1, 10, 100), work = names(work))
print(cbind(cases, do.call(rbind, Map(function(steps, name) {
  measure(work[[name]](steps))
}, cases$steps, cases$work))), row.names = FALSE)
