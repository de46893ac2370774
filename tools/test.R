# Runs the suite on the installed package, and ends with the counts. tools/test calls it.
arguments <- commandArgs(trailingOnly = TRUE)
library(gpuvec, warn.conflicts = FALSE)

results <- as.data.frame(testthat::test_dir(
  arguments[1],
  filter = if (length(arguments) > 1) arguments[2],
  package = "gpuvec", load_package = "installed", reporter = "check", stop_on_failure = FALSE
))
print(gpu_info())
failed <- sum(results$failed) + sum(results$error)
cat(sum(results$passed), "passed,", failed, "failed,", sum(results$skipped), "skipped\n")
quit(status = as.integer(failed > 0))
