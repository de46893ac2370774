# Times the programs of programs.R through gpu_function() and in base R. The method is in README.md.
#
#   Rscript run-programs.R [share of the full size] [pattern for the programs' names]

suppressPackageStartupMessages(library(gpuvec))

programs <- source(system.file("bench", "programs.R", package = "gpuvec"))$value
arguments <- commandArgs(trailingOnly = TRUE)
share <- if (length(arguments) >= 1) as.double(arguments[1]) else 1
if (length(arguments) >= 2) programs <- programs[grep(arguments[2], names(programs))]

run_program <- function(name) {
  program <- programs[[name]]
  n <- round(share * program$size)
  set.seed(1)
  plain <- program$make(n)
  base <- system.time(expected <- do.call(program$run, plain))[["elapsed"]]
  converted <- gpu_function(program$run)
  collected <- gpuvec:::cpp_collections()[["seconds"]]
  runs <- lapply(1:4, function(run) {
    gpu_profile({
      resident <- lapply(plain, function(x) if (length(x) > 1) as_gpu(x) else x)
      as_host(do.call(converted, resident))
    })
  })
  allowed <- allowed_error(program, n, expected) # nolint: object_usage_linter.
  if (any(abs(runs[[4]]$value - expected) > allowed)) stop(name, ": gpuvec and base R disagree")
  seconds <- vapply(runs, `[[`, 0, "seconds")
  message(sprintf("%s: gpuvec %s s, base R %.3g s", name, toString(signif(seconds, 3)), base))
  data.frame(
    program = name, first = seconds[1], gpuvec = median(seconds[-1]), base_r = base,
    ratio = base / median(seconds[-1]), launches = runs[[4]]$launches,
    compiles = sum(vapply(runs, `[[`, 0, "compiles")),
    collecting = (gpuvec:::cpp_collections()[["seconds"]] - collected) / sum(seconds)
  )
}

print(gpu_info())
cat("BLAS:", utils::sessionInfo()$BLAS, "\n\nSeconds; ratio = base R's time over gpuvec's\n")
results <- do.call(rbind, lapply(names(programs), run_program))
print(results, digits = 3, row.names = FALSE, right = FALSE)
cat(sprintf(
  "\ngeometric mean %.3g (goal on a GPU: 50); lowest %.3g (goal: 1)\n",
  exp(mean(log(results$ratio))), min(results$ratio)
))
