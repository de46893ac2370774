# Runs the suite on the installed package, and ends with the counts. tools/test calls it.
#
#   Rscript test.R folder [pattern for the files] [number of the one test to run]
arguments <- commandArgs(trailingOnly = TRUE)
Sys.setenv(NOT_CRAN = "true") # Without it, testthat skips the snapshots.
library(gpuvec, warn.conflicts = FALSE)

masks <- testthat::test_env("gpuvec")
if (length(arguments) > 2) {
  masks$tests_met <- 0
  masks$test_that <- function(desc, code) {
    masks$tests_met <- masks$tests_met + 1
    if (masks$tests_met == as.integer(arguments[3])) {
      eval.parent(substitute(testthat::test_that(desc, code)))
    }
  }
}

results <- as.data.frame(testthat::test_dir(
  arguments[1],
  filter = if (length(arguments) > 1) arguments[2], env = masks,
  package = "gpuvec", load_package = "installed", reporter = "check", stop_on_failure = FALSE
))
print(gpu_info())
failed <- sum(results$failed) + sum(results$error)
cat(sum(results$passed), "passed,", failed, "failed,", sum(results$skipped), "skipped\n")
quit(status = as.integer(failed > 0))
