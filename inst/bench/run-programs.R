# Times the programs of programs.R through gpu_function(), in base R, and by their rewrites for CuPy
# and JAX. The method is in README.md.
#
#   Rscript run-programs.R [share of the full size] [pattern for the programs' names] [--no-peers]
#     [--kernels]
#
# --kernels adds the time in kernels, for which the toolkit must have CUPTI.

suppressPackageStartupMessages(library(gpuvec))

path_of <- function(file) system.file("bench", file, package = "gpuvec")
programs <- source(path_of("programs.R"))$value
arguments <- commandArgs(trailingOnly = TRUE)
peers <- if (!"--no-peers" %in% arguments && gpu_info()$backend == "cuda") c("cupy", "jax")
times_kernels <- "--kernels" %in% arguments
arguments <- setdiff(arguments, c("--no-peers", "--kernels"))
share <- as.double(c(arguments, 1)[1])
programs <- programs[grepl(c(arguments[-1], "")[1], names(programs))]
warm_calls <- if (gpu_info()$backend == "cuda") 11 else 1

# The milliseconds of each call, and those of them in which R did not wait for the device.
timed <- function(work, times) {
  clocks <- function() as.double(Sys.time()) - c(all = 0, host = gpuvec:::cpp_seconds_waited())
  1000 * replicate(times, {
    started <- clocks()
    work()
    clocks() - started
  })
}

# As programs.py reads them.
write_arguments <- function(name, plain) {
  for (k in seq_along(plain)) {
    x <- plain[[k]]
    shape <- if (is.null(dim(x))) length(x) else dim(x)
    numbers <- if (isS4(x)) c(-2, shape, x@p, x@i, x@x) else c(length(shape), shape, x)
    writeBin(as.double(numbers), file.path(tempdir(), sprintf("%s-%d.argument", name, k)))
  }
}

run_program <- function(name) {
  program <- programs[[name]]
  n <- round(share * program$size)
  set.seed(1)
  plain <- program$make(n)
  if (length(peers) > 0) write_arguments(name, plain)
  base <- system.time(expected <- do.call(program$run, plain))[["elapsed"]]
  allowed <- allowed_error(program, n, expected) # nolint: object_usage_linter.
  converted <- gpu_function(program$run)
  uploaded <- function() lapply(plain, function(x) if (length(x) > 1) as_gpu(x) else x)
  run <- function(data) as_host(do.call(converted, data))
  gc()
  early <- timed(function() run(uploaded()), 1 + warm_calls)["all", ]
  gpuvec:::cpp_await_kernels()
  moving <- timed(function() run(uploaded()), warm_calls)["all", ]
  data <- uploaded()
  gpuvec:::cpp_await_kernels()
  resident <- timed(function() run(data), warm_calls)
  profile <- gpu_profile(run(data))
  if (any(abs(profile$value - expected) > allowed)) stop(name, ": gpuvec and base R disagree")
  row <- data.frame(
    base_r = 1000 * base, first = early[1], early = median(early[-1]), slowest = max(early[-1]),
    moving = median(moving), resident = median(resident["all", ]),
    host = median(resident["host", ]), launches = profile$launches, waits = profile$waits
  )
  list(expected = expected, allowed = allowed, row = row, again = if (times_kernels) {
    function() run(data)
  })
}

kernel_times <- function(runs) {
  clock <- gpu_source(path_of("kernel-clock.cu"), libs = "cupti", env = NULL)$kernel_milliseconds
  vapply(runs, function(run) {
    before <- clock()
    run$again()
    clock() - before
  }, 0)
}

disagreements <- character()

peer_times <- function(peer, runs) {
  command <- c(path_of("programs.py"), peer, tempdir(), names(runs))
  lines <- system2("python3", command, stdout = TRUE)
  for (name in names(runs)) {
    found <- readBin(file.path(tempdir(), paste0(name, ".", peer)), 0, 1e5)
    allowed <- pmax(runs[[name]]$allowed, c(programs[[name]]$peer_error, 0)[1])
    if (!isTRUE(all(abs(found - runs[[name]]$expected) <= allowed))) {
      disagreements <<- c(disagreements, paste(name, "in", peer))
    }
  }
  1000 * read.table(text = lines, row.names = 1, col.names = c("", "first", "moving", "resident"))
}

show <- function(title, table) {
  cat("\n", title, "\n", sep = "")
  print(format(table, digits = 3, scientific = FALSE), width = 120)
}

print(gpu_info())
cat("BLAS:", utils::sessionInfo()$BLAS, "\n")
runs <- sapply(names(programs), run_program, simplify = FALSE)
own <- do.call(rbind, lapply(runs, `[[`, "row"))
if (times_kernels) own$kernels <- kernel_times(runs)
show("Milliseconds. The columns up to `moving` include the transfers.", own)
ratios <- data.frame(base_r = own$base_r / own$moving, row.names = rownames(own))
if (length(peers) > 0) {
  times <- sapply(peers, peer_times, runs, simplify = FALSE)
  show("The peers' milliseconds", do.call(cbind, times))
  ratios <- cbind(ratios,
    cupy = times$cupy$resident / own$resident, jax = times$jax$resident / own$resident,
    jax_moving = times$jax$moving / own$moving,
    first = pmin(times$cupy$first, times$jax$first) / own$first
  )
}
show("The other's time over gpuvec's", rbind(ratios, geometric_mean = exp(colMeans(log(ratios)))))
if (length(disagreements) > 0) stop("These disagree with base R: ", toString(disagreements))
