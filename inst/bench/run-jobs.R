# Times the jobs of jobs.R under gpu_run() and in base R, and compares their answers. The method is
# in README.md.
#
#   Rscript run-jobs.R [share of the full size] [pattern for the jobs' names] [file for the table]

suppressPackageStartupMessages(library(gpuvec))

arguments <- commandArgs(trailingOnly = TRUE)
share <- as.double(c(arguments, 1)[1])
size <- function(count) max(round(count * share), 20)
jobs <- source(system.file("bench", "jobs.R", package = "gpuvec"), local = new.env())$value
jobs <- jobs[grepl(c(arguments[-1], "")[1], names(jobs))]

# The code runs in the workspace, as a script's does, and leaves nothing there.
timed <- function(code, data) {
  own <- ls(globalenv())
  on.exit(rm(list = setdiff(ls(globalenv()), own), envir = globalenv()))
  list2env(as.list(data), globalenv())
  set.seed(2)
  gc()
  started <- Sys.time()
  value <- as_host(suppressMessages(eval(code, globalenv())))
  seconds <- as.double(Sys.time()) - as.double(started)
  list(seconds = seconds, value = value, seed = globalenv()$.Random.seed)
}

run_job <- function(name) {
  data <- new.env()
  set.seed(1)
  eval(jobs[[name]]$data, data)
  base <- timed(jobs[[name]]$code, data)
  call <- call("gpu_run", jobs[[name]]$code)
  first <- timed(call, data)
  gpuvec:::cpp_await_kernels()
  later <- replicate(if (first$seconds < base$seconds / 2) 3 else 1, timed(call, data), FALSE)
  for (found in c(list(first), later)) {
    verdict <- all.equal(found[-1], base[-1], tolerance = 1e-6)
    if (!isTRUE(verdict)) stop(name, ": ", verdict[1])
  }
  seconds <- stats::median(vapply(later, `[[`, 0, "seconds"))
  data.frame(
    job = name, base_r = base$seconds, first = first$seconds, later = seconds,
    first_ratio = base$seconds / first$seconds, ratio = base$seconds / seconds
  )
}

print(gpu_info())
results <- do.call(rbind, lapply(names(jobs), run_job))
cat("\nSeconds, and base R's time over that under gpu_run()\n")
print(results, digits = 3, row.names = FALSE, right = FALSE)
for (ratios in results[c("first_ratio", "ratio")]) {
  cat(sprintf(
    "geometric mean %.1f; %d of %d gain 10 times; the lowest is %.2f\n",
    exp(mean(log(ratios))), sum(ratios >= 10), length(ratios), min(ratios)
  ))
}
if (length(arguments) > 2) {
  results[-1] <- signif(results[-1], 3)
  utils::write.csv(results, arguments[3], row.names = FALSE, quote = FALSE)
}
