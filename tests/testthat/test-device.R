test_that("gpu_info() describes the back end that was asked for", {
  info <- gpu_info()
  asked <- Sys.getenv("GPUVEC_BACKEND")
  expect_true(info$backend %in% if (asked %in% c("cuda", "cpu")) asked else c("cuda", "cpu"))
  expect_same(gpu_available(), info$backend == "cuda")
  expect_same(is.na(info$reason), gpu_available())
  libraries <- c("nvrtc", "cublas", "cusolver", "cusparse", "cufft", "curand")
  expect_named(info$versions, c("gpuvec", if (on_gpu()) c("driver", "runtime", libraries)))
  expect_output(print(info), paste("back end: +", info$backend, sep = ""))
})

test_that("gpu_check() passes only on a GPU, and leaves the seed alone", {
  withr::local_seed(1)
  seed <- .Random.seed
  lines <- capture.output(passed <- gpu_check())
  expect_same(passed, on_gpu())
  expect_same(sum(startsWith(lines, "ok")), if (on_gpu()) 9L else 2L)
  expect_same(any(grepl("nvidia-smi", lines)), !on_gpu())
  expect_same(.Random.seed, seed)
})

test_that("gpu_check()'s work for each library comes out right on this back end", {
  skip_without_curand()
  for (name in names(library_checks)) expect_true(library_checks[[name]](), info = name)
})

test_that("R exits cleanly while arrays are alive, and after the package is unloaded", {
  child <- in_new_r({
    stored <- gpu_eval(gpu_runif(1e6))
    lazy <- stored + 1:1e6
    reg.finalizer(globalenv(), function(e) gc(), onexit = TRUE)
    unloadNamespace("gpuvec")
    rm(stored)
    gc()
    length(lazy)
  }, env = c(GPUVEC_BACKEND = gpu_info()$backend))
  expect_same(child, list(value = 1000000L, output = character(), status = 0L))
})

test_that("a child forked after the start is refused on a GPU, and works on the CPU", {
  child <- in_new_r(env = c(GPUVEC_THREADS = NA, `_R_CHECK_PACKAGE_NAME_` = NA), {
    x <- as_gpu(rep(1, 1e6))
    garbage <- as_gpu(rep(2, 1e6))
    work <- function(i) {
      garbage <<- NULL
      gc()
      tryCatch(c(sum(x), gpu_info()$threads), gpuvec_forked = conditionMessage)
    }
    list(parallel::mclapply(1:2, work, mc.cores = 2)[[2]], sum(x))
  })
  in_fork <- child$value[[1]]
  if (on_gpu()) expect_match(in_fork, "mirai") else expect_same(in_fork, c(1e6, 1))
  expect_same(child$value[[2]], 1e6)
})

test_that("a child forked before the start has its own back end", {
  child <- in_new_r(env = c(GPUVEC_THREADS = NA, `_R_CHECK_PACKAGE_NAME_` = NA), {
    work <- function(i) list(sum(gpu_seq(100)), gpu_info()$backend, gpu_info()$threads)
    parallel::mclapply(1:2, work, mc.cores = 2)
  })
  expect_same(child$value, rep(list(list(5050L, gpu_info()$backend, 1L)), 2))
})

test_that("a time limit stops long work, and leaves the package usable", {
  # This sum would take days.
  child <- in_new_r({
    x <- gpu_runif(2^50)
    setTimeLimit(elapsed = 1, transient = TRUE)
    list(tryCatch(sum(x^x), error = conditionMessage), sum(gpu_seq(10)))
  })
  expect_match(child$value[[1]], "time limit")
  expect_same(child$value[[2]], 55L)
})
