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
