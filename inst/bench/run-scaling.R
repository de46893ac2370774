# Shows how time and memory grow with the steps, rows or lines of code, and what collecting garbage
# costs.
#
#   Rscript run-scaling.R [fewest steps]

suppressPackageStartupMessages(library(gpuvec))
options(width = 100)
fewest <- as.double(c(commandArgs(trailingOnly = TRUE), 1e3)[1])
x <- as_gpu(runif(1000))

frame_of <- function(rows) {
  place <- seq_len(rows)
  list2DF(list(x = sin(place), y = place %% 5, key = place %/% 20, group = gl(4, 1, rows)))
}

lines_of <- function(format, steps) {
  sprintf(format, seq_len(steps / 10), seq_len(steps / 10))
}

function_of <- function(lines) {
  eval(parse(text = c("function(x) {", lines, "}")), globalenv())
}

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
  },
  "iterations of a compiled loop, in thousands" = function(steps) {
    gpu_run(mean(replicate(1000 * steps, max(cumsum(runif(5))))), draws = "gpu")
  },
  "rows of a fit, in hundreds" = function(steps) {
    gpu_run(coef(glm(y ~ x + group, poisson, frame_of(100 * steps))))
  },
  "rows of a grouping and a join, in hundreds" = function(steps) {
    gpu_run(
      with(list(d = frame_of(100 * steps)), nrow(merge(d, aggregate(x ~ key, d, mean), "key")))
    )
  },
  "lines of a script, in tenths" = function(steps) {
    script <- tempfile()
    on.exit(unlink(script))
    writeLines(c("long <- runif(1e5)", lines_of("total_%d <- sum(long * %d)", steps)), script)
    gpu_script(script)
    rm(list = grep("^long$|^total_", ls(globalenv()), value = TRUE), envir = globalenv())
  },
  "lines of a function, in tenths" = function(steps) {
    gpu_function(function_of(lines_of("part <- sum(x * %d + %d)", steps)))(x)
  },
  "lines of a compiled loop, in hundredths" = function(steps) {
    gpu_map(function_of(c(lines_of("x <- x / %d + %d", steps / 10), "x")), 1:1e4)
  },
  "steps of a gradient" = function(steps) {
    gpu_gradient(function(p) {
      total <- 0
      for (step in seq_len(steps)) total <- total + sin(p[step])
      total
    })(seq_len(steps))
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
