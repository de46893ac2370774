# Times gpuvec beside CuPy, PyTorch and base R on one machine, and prints each ratio beside its
# target. The method is in README.md.
#
#   Rscript run.R [--no-base] [n] [file for the results, as CSV] [pattern for the rows' names]

suppressPackageStartupMessages(library(gpuvec))

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]))
if (!file.exists(file.path(here, "rows.R"))) here <- system.file("bench", package = "gpuvec")
rows <- source(file.path(here, "rows.R"))$value

arguments <- commandArgs(trailingOnly = TRUE)
with_base <- !"--no-base" %in% arguments
arguments <- arguments[arguments != "--no-base"]
n <- if (length(arguments) >= 1) as.double(arguments[1]) else 1e8
if (length(arguments) >= 3) rows <- rows[grep(arguments[3], names(rows))]
if (!nzchar(system.file(package = "Matrix"))) {
  message("The sparse rows are left out: they need the Matrix package.")
  rows[c("lib_sparse", "lib_gradients")] <- NULL
}
if (!gpu_available()) rows$kernel <- NULL
warm_ups <- 3
columns <- c("cupy", "torch", "compiled", "base_r")

timed <- function(work) {
  started <- Sys.time()
  value <- gpu_eval(work())
  ended <- Sys.time()
  list(ms = 1000 * (as.double(ended) - as.double(started)), value = value)
}

# The median, and a value. Collecting the large host vectors of earlier runs is left out, as their
# release is for the peers. gpuvec's own collections are not.
measure <- function(work, runs, collect, warm_ups) {
  ms <- vapply(seq_len(warm_ups + runs), function(run) {
    if (run == warm_ups) gpuvec:::cpp_await_kernels()
    if (collect) gc()
    timed(work)$ms
  }, 0)
  list(ms = median(utils::tail(ms, runs)), value = as_host(work()))
}

# Work of a second or more needs no second run.
measure_base <- function(work) {
  gc()
  first <- timed(work)
  if (first$ms >= 1000) first else measure(work, 3, TRUE, 0)
}

# What peers.py also reports of a result.
fingerprint <- function(values) {
  if (is.complex(values)) values <- Mod(values)
  picked <- values[round(seq(1, length(values), length.out = 5))]
  c(length(values), mean(values), crossprod(as.vector(values)) / length(values), picked)
}

agrees <- function(row, ours, theirs, noise) {
  if (!is.null(noise)) {
    # Two moments, within six standard errors of their difference.
    ours[1] == theirs[1] && all(abs(ours[2:3] - theirs[2:3]) < 6 * noise * sqrt(2 / n))
  } else {
    allowed <- c(0, rep(max(1e-10, row$tolerance), 2), rep(row$tolerance, 5))
    all(abs(ours - theirs) <= allowed * abs(theirs))
  }
}

# One line for each row and peer: name, peer, milliseconds, fingerprint.
run_peers <- function(data) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  for (name in names(data)) writeBin(data[[name]], file.path(folder, name))
  runs <- sprintf("%s=%d", names(rows), vapply(rows, `[[`, 0, "runs"))
  runs <- c(runs, "copy=101")
  command <- c(file.path(here, "peers.py"), folder, warm_ups, runs)
  lines <- system2("python3", shQuote(command), stdout = TRUE)
  if (!is.null(attr(lines, "status"))) stop("peers.py failed")
  lapply(strsplit(lines, " "), function(fields) {
    numbers <- as.double(fields[-(1:2)])
    list(row = fields[1], peer = fields[2], ms = numbers[1], fingerprint = numbers[-1])
  })
}

run_row <- function(name, data, peers) {
  row <- rows[[name]]
  ours <- measure(row$gpuvec(data), if (gpu_available()) row$runs else 3, row$on_host, warm_ups)
  found <- fingerprint(ours$value)
  noise <- if (!is.null(row$noise)) row$noise(ours$value)
  ours$value <- NULL
  # Not gpu_gc(), which would empty the pool. The peers keep theirs.
  gc()
  others <- Filter(function(result) result$row == name, peers)
  if (with_base && !is.null(row$base)) {
    base <- measure_base(row$base(data))
    others$base <- list(peer = "base_r", ms = base$ms, fingerprint = fingerprint(base$value))
  }
  for (other in others) {
    if (!agrees(row, found, other$fingerprint, noise)) {
      stop(name, ": gpuvec and ", other$peer, " disagree")
    }
  }
  ms <- setNames(vapply(others, `[[`, 0, "ms"), vapply(others, `[[`, "", "peer"))
  ms <- setNames(ms[columns], columns)
  # The CPU back end is held to base R instead.
  rival <- if (gpu_available()) min(ms[row$rivals], Inf, na.rm = TRUE) else ms[["base_r"]]
  target <- if (gpu_available()) row$target else row$cpu_target
  ratio <- if (is.finite(rival)) rival / ours$ms else NA
  # At once, so that a run that is cut short still shows something.
  figures <- signif(c(gpuvec = ours$ms, ms[!is.na(ms)], ratio = ratio), 4)
  message(name, ": ", paste(names(figures), figures, collapse = ", "))
  data.frame(
    work = row$label, gpuvec = ours$ms, as.list(ms), ratio = ratio, target = target,
    met = ratio >= target, bandwidth = row$bytes / ours$ms / (16 / copy_ms)
  )
}

print(gpu_info())
set.seed(1)
data <- list(a = runif(n), b = runif(n))
peers <- if (gpu_available()) run_peers(data)
copies <- Filter(function(result) result$row == "copy", peers)
copy_ms <- if (length(copies) > 0) min(vapply(copies, `[[`, 0, "ms")) else NA
results <- do.call(rbind, lapply(names(rows), run_row, data, peers))

cat(sprintf("\nn = %g; median milliseconds; ratio = the faster rival's time over gpuvec's\n", n))
if (!is.na(copy_ms)) {
  cat(sprintf("bandwidth = the share of a copy's, which is %.2f TB/s\n", 16 * n / copy_ms / 1e9))
}
shown <- rapply(results, function(x) as.character(signif(x, 3)), "numeric", how = "replace")
options(width = 120)
print(shown, row.names = FALSE, right = FALSE, na.print = "")
if (length(arguments) >= 2) write.csv(results, arguments[2], row.names = FALSE)

# Each expression has a shape that no kernel has had.
x <- as_gpu(data$a[seq_len(1e5)])
pairs <- expand.grid(c("exp", "sqrt", "sin", "log1p", "tanh"), c("abs", "cos", "atan", "floor"))
cold_ms <- apply(pairs, 1, function(names) {
  outer <- get(names[1])
  inner <- get(names[2])
  timed(function() outer(x) * 3 - inner(x / 2 + 1))$ms
})
cat(sprintf(
  "\nnew expression, n = 1e5: median %.3f ms, slowest of %d %.3f ms (target: 2 ms)\n",
  median(cold_ms), length(cold_ms), max(cold_ms)
))

points <- if (gpu_available()) 1000 * n else n
before <- gpu_gc()
invisible(gpu_memory(reset_peak = TRUE))
simulation <- gpu_profile(mean(gpu_runif(points)^2 + gpu_runif(points)^2 < 1))
after <- gpu_memory()
cat(sprintf(
  "\npi from %g points: %.6f in %.2f s; arrays took %g MB, the pool %g MB (target: 16 MB)\n",
  points, 4 * simulation$value, simulation$seconds,
  (after$peak - before$used) / 1e6, (after$reserved - before$reserved) / 1e6
))
