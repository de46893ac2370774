# Times the first steps of a new R process, with an empty kernel cache.
#
#   Rscript run-cold.R

steps <- alist(
  library(gpuvec, warn.conflicts = FALSE),
  sum(gpu_runif(1e5)),
  mean(as_gpu(runif(1e5))^2),
  gpu_eval(as_gpu(diag(3)) %*% diag(3)),
  gpu_eval(solve(as_gpu(diag(3)))),
  with_gpu(gpu_eval(fft(as_gpu(1:8))))
)
timed <- vapply(steps, function(step) sprintf("cat(system.time(%s)[[3]], '')", deparse1(step)), "")

script <- tempfile()
writeLines(timed, script)
Sys.setenv(GPUVEC_CACHE = "off")
seconds <- replicate(4, {
  scan(text = system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE), quiet = TRUE)
})
print(right = FALSE, row.names = FALSE, data.frame(
  step = vapply(steps, deparse1, ""),
  first_process = seconds[, 1], later_ones = apply(seconds[, -1], 1, median)
))
