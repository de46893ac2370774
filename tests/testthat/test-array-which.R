by_runs <- function(values, size, which) {
  apply(matrix(values, size), 2, function(run) which(run)[1])
}

test_that("each run gets what which.max() and which.min() give, at every size", {
  withr::local_seed(53)
  sizes <- c(1:5, 15:17, 33, 100, 255, 512, 1025, 2050, 1e4, 16385, 32770, 300001, 300002)
  in_each_mode(for (size in sizes) {
    runs <- if (size > 1e4) 3 else ceiling(4e4 / (size + 20)) + 1
    values <- sample(c(round(rnorm(size * runs) * 3), NA, NaN, Inf, -Inf), size * runs, TRUE)
    values[seq_len(size)] <- NA
    values[size + seq_len(size)] <- c(NaN, rep(-Inf, size))[seq_len(size)]
    x <- as_gpu(values)
    expect_same(as_host(gpu_which_max(x, size)), by_runs(values, size, which.max), info = size)
    expect_same(
      as_host(gpu_which_min(x, size, abs = TRUE)), by_runs(abs(values), size, which.min),
      info = size
    )
  })
})

test_that("a maximum is found wherever it lies in a run", {
  in_each_mode(for (size in c(7, 70, 700)) {
    expect_same(as_host(gpu_which_max(as_gpu(diag(size)))), seq_len(size))
  })
})

test_that("the runs default to columns, and a whole vector gives a plain number", {
  found <- gpu_which_min(as_gpu(state.x77))
  expect_s3_class(found, "gpu_array")
  expect_same(as_host(found), unname(apply(state.x77, 2, which.min)))
  expect_same(gpu_which_max(as_gpu(c(2L, NA, 9L, 9L))), 3L)
  expect_same(gpu_which_max(c(FALSE, TRUE, TRUE, FALSE), 2), 2:1)
  expect_same(gpu_which_max(as_gpu(c(3 + 3i, 5i, -5)), abs = TRUE), 2L)
  expect_same(gpu_which_max(as_gpu(c(1, 3, 2), "single")), 2L)
  expect_same(gpu_which_max(numeric()), NA_integer_)
  expect_same(gpu_which_max(numeric(), 3), integer())
  expect_same(gpu_which_max(matrix(0, 0, 2)), c(NA_integer_, NA))
})

test_that("the search fuses, and runs of any length work", {
  peak <- peak_of(profile <- gpu_profile(gpu_which_max(gpu_runif(1e6) - 0.5, 100, abs = TRUE)))
  expect_same(c(profile$launches, peak), c(1, 4e4))
  size <- if (on_gpu()) 2^32 + 9 else 6e7
  found <- gpu_which_min(gpu_seq(2 * size) - (2 * size - 3), size, abs = TRUE)
  expect_equal(as_host(found), c(size, size - 3), tolerance = 0)
})

test_that("bad arguments are refused", {
  x <- as_gpu(1:6)
  expect_gpuvec_error(gpu_which_max(x, 4), "non_conformable", "6, is not a multiple of `size`, 4")
  for (size in list(0, -2, 1.5, NA, "2", 1:2, Inf)) {
    expect_gpuvec_error(gpu_which_max(x, size), "bad_argument", "`size`")
  }
  expect_gpuvec_error(gpu_which_min(x, abs = NA), "bad_argument", "`abs`")
  expect_gpuvec_error(gpu_which_min(1i), "bad_argument", "real")
  expect_gpuvec_error(gpu_which_min("a"), "bad_argument", "`x`")
  expect_gpuvec_error(gpu_which_min(), "bad_argument", "missing")
})

test_that("abs = TRUE agrees with cublasIdamax()", {
  skip_without_gpu()
  nvcc <- Sys.which(c(file.path(Sys.getenv("CUDA_HOME", "/usr/local/cuda"), "bin/nvcc"), "nvcc"))
  skip_if_not(any(nzchar(nvcc)), "needs nvcc")
  program <- withr::local_tempfile()
  data <- withr::local_tempfile()
  build <- c(test_path("fixtures", "idamax.cu"), "-lcublas", "-o", program)
  expect_same(system2(nvcc[nzchar(nvcc)][1], build), 0L)
  withr::local_seed(54)
  values <- round(rnorm(2e5) * 4)
  writeBin(values, data)
  for (size in c(4L, 100L, 50000L)) {
    theirs <- as.integer(system2(program, c(data, length(values), size), stdout = TRUE))
    expect_same(as_host(gpu_which_max(as_gpu(values), size, abs = TRUE)), theirs)
  }
})
