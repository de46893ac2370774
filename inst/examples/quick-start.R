# A first look at gpuvec. It runs with or without a GPU.
library(gpuvec, warn.conflicts = FALSE)

print(gpu_info())

# An unchanged script, in base R and through gpuvec.
script <- system.file("examples", "analysis.R", package = "gpuvec")
base <- system.time(expected <- capture.output(source(script, print.eval = TRUE)))
ours <- system.time(printed <- capture.output(gpu_script(script)))
stopifnot(identical(printed, expected))
writeLines(c("", printed))
cat(sprintf(
  "analysis.R prints the same in base R (%.3f s) and through gpu_script() (%.3f s)\n",
  base[["elapsed"]], ours[["elapsed"]]
))

# Monthly deaths from lung disease in the UK: men plus women is the total that R also ships.
total <- gpu_vecadd(mdeaths, fdeaths)
stopifnot(identical(as.vector(total), as.vector(ldeaths)))
cat("\nmdeaths + fdeaths equals ldeaths in all", length(total), "months\n")

# The share of random points in the unit square that fall inside the circle is pi / 4.
# With gpu_runif() the whole line is one kernel, and stores no points.
estimate_pi <- function(draw, n) 4 * mean(draw(n)^2 + draw(n)^2 < 1)

report <- function(label, draw, n) {
  started <- Sys.time()
  estimate <- estimate_pi(draw, n)
  seconds <- as.double(Sys.time() - started, units = "secs")
  stopifnot(abs(estimate - pi) < 0.005)
  cat(sprintf("%-7s %.5f in %.4f s\n", label, estimate, seconds))
}

set.seed(1)
n <- 2e7
cat("\npi from", format(n, big.mark = ",", scientific = FALSE), "random points\n")
report("base R:", runif, n)
report("gpuvec:", gpu_runif, n)
