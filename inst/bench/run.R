# Times gpuvec beside CuPy, PyTorch and base R on one machine, and prints each ratio beside its
# target. The method is in README.md.
#
#   Rscript run.R [n] [file for the results, as CSV]

suppressPackageStartupMessages(library(gpuvec))

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]))
if (!file.exists(file.path(here, "rows.R"))) here <- system.file("bench", package = "gpuvec")
rows <- source(file.path(here, "rows.R"))$value

arguments <- commandArgs(trailingOnly = TRUE)
n <- if (length(arguments) >= 1) as.double(arguments[1]) else 1e8
warm_ups <- 3

# The median in milliseconds, and the last value. Collecting the large host vectors of earlier
# runs is left out, as their release is for the peers. gpuvec's own collections are not.
measure <- function(work, runs, collect) {
  seconds <- vapply(seq_len(warm_ups + runs), function(run) {
    if (collect) gc()
    started <- Sys.time()
    gpu_eval(work())
    ended <- Sys.time()
    as.double(ended) - as.double(started)
  }, 0)
  list(ms = 1000 * median(seconds[-seq_len(warm_ups)]), value = as_host(work()))
}

# What peers.py also reports of a result.
fingerprint <- function(values) {
  picked <- values[round(seq(1, length(values), length.out = 5))]
  c(length(values), mean(values), mean(values^2), picked)
}

agrees <- function(row, ours, theirs) {
  if (row$random) {
    # Two moments, within six standard errors of their difference.
    ours[1] == theirs[1] && all(abs(ours[2:3] - theirs[2:3]) < 6 * 0.3 * sqrt(2 / n))
  } else {
    identical(ours[-(2:3)], theirs[-(2:3)]) &&
      isTRUE(all.equal(ours[2:3], theirs[2:3], tolerance = 1e-10))
  }
}

# One line for each row and peer: name, peer, milliseconds, fingerprint.
run_peers <- function(data) {
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  for (name in names(data)) writeBin(data[[name]], file.path(folder, name))
  runs <- sprintf("%s=%d", names(rows), vapply(rows, `[[`, 0, "runs"))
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
  ours <- measure(row$gpuvec(data), row$runs, row$on_host)
  found <- fingerprint(ours$value)
  ours$value <- NULL
  gpu_gc()
  others <- Filter(function(result) result$row == name, peers)
  if (!is.null(row$base)) {
    base <- measure(row$base(data), 3, TRUE)
    others$base <- list(peer = "base", ms = base$ms, fingerprint = fingerprint(base$value))
  }
  for (other in others) {
    if (!agrees(row, found, other$fingerprint)) stop(name, ": gpuvec and ", other$peer, " disagree")
  }
  ms <- setNames(vapply(others, `[[`, 0, "ms"), vapply(others, `[[`, "", "peer"))
  ms <- ms[c("cupy", "torch", "base")]
  # The CPU back end is held to base R instead.
  rival <- if (gpu_available()) min(ms[1:2], Inf, na.rm = TRUE) else ms[[3]]
  target <- if (gpu_available()) row$target else 1 / 1.2
  ratio <- if (is.finite(rival)) rival / ours$ms else NA
  data.frame(
    work = row$label, gpuvec = ours$ms, cupy = ms[[1]], torch = ms[[2]], base_r = ms[[3]],
    ratio = ratio, target = target, met = ratio >= target
  )
}

print(gpu_info())
set.seed(1)
data <- list(a = runif(n), b = runif(n))
peers <- if (gpu_available()) run_peers(data)
results <- do.call(rbind, lapply(names(rows), run_row, data, peers))

cat(sprintf("\nn = %g; median milliseconds; ratio = the faster rival's time over gpuvec's\n", n))
shown <- rapply(results, function(x) as.character(signif(x, 3)), "numeric", how = "replace")
print(shown, row.names = FALSE, right = FALSE, na.print = "")
if (length(arguments) >= 2) write.csv(results, arguments[2], row.names = FALSE)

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
