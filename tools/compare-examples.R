# Runs the examples of R's packages, and the scripts of MASS's book, under gpu_run() and in plain R,
# statement by statement. It lists each page that differs, and fails if one has no known cause.
#
#   tools/run tools/compare-examples.R [packages, or a folder of scripts]
helper <- file.path("tests", "testthat", "helper-examples.R")
source(helper)

given <- commandArgs(trailingOnly = TRUE)
folder <- tempfile("pages")
dir.create(folder)
files <- if (length(given) == 1 && dir.exists(given)) {
  normalizePath(dir(given, "[.]R$", full.names = TRUE))
} else if (length(given) > 0) {
  write_pages(given, folder)
} else {
  write_pages(c("base", "stats", "MASS"), folder, with_book = TRUE)
}

cores <- parallel::detectCores()
parts <- split(files, seq_along(files) %% max(1, cores %/% 2))
jobs <- expand.grid(part = seq_along(parts), run = 1:4)
modes <- c("heard", "unheard", "plain", "plain")
observe <- function(k) observe_in_new_r(parts[[jobs$part[k]]], modes[jobs$run[k]], helper)
in_parallel <- function(rows) {
  parallel::mclapply(rows, observe, mc.cores = cores, mc.preschedule = FALSE)
}
# The second plain run comes later, so that it reads another time from the clock.
observed <- c(in_parallel(which(jobs$run < 4)), in_parallel(which(jobs$run == 4)))
runs <- lapply(split(observed, jobs$run), function(pages) do.call(c, pages))

is_explained <- TRUE
for (run in 1:2) {
  differences <- page_differences(runs[[run]], runs[[3]], runs[[4]])
  launches <- sum(vapply(observed[jobs$run == run], attr, 0, "launches"))
  cat(sprintf(
    "%s: %d of %d pages agree, in %d statements and %.0f launches\n", modes[run],
    length(files) - length(differences), length(files), sum(lengths(runs[[run]])), launches
  ))
  causes <- known_differences[names(differences)]
  writeLines(sprintf("  %s: %s", names(differences), ifelse(is.na(causes), differences, causes)))
  is_explained <- is_explained && !anyNA(causes)
}
quit(status = as.integer(!is_explained))
