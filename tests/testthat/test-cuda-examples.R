skip_without_nvcc()

skip_without_header <- function(name) {
  found <- file.exists(file.path(toolkit(NULL)$include_folders, name))
  testthat::skip_if_not(any(found), paste("needs", name))
}

test_that("cuFFT, called directly, agrees with fft() in both precisions", {
  skip_without_header("cufft.h")
  gpu_source(cuda_example("cufft.cu"))
  needs_gpu_for(direct_fft(1i))
  z <- withr::with_seed(1, complex(real = rnorm(1009), imaginary = rnorm(1009)))
  for (precision in c("double", "single")) {
    x <- as_gpu(z, precision)
    kept <- as_host(x)
    profile <- gpu_profile(direct_fft(x))
    tolerance <- if (precision == "double") 1e-14 else 2e-6
    expect_equal(as_host(profile$value), fft(z), tolerance = tolerance)
    expect_equal(as_host(direct_fft(x, TRUE)), fft(z, TRUE), tolerance = tolerance)
    expect_same(gpu_precision(profile$value), precision)
    expect_same(list(profile$bytes_up + profile$bytes_down, as_host(x)), list(0, kept))
  }
  expect_same(as_host(direct_fft(complex())), complex())
  refuses(direct_fft(1:2), "`z` must hold complex values")
})

test_that("a C++ object keeps a sparse matrix on the device between calls", {
  skip_without_header("cusparse.h")
  skip_if_not_installed("Matrix")
  gpu_source(cuda_example("power-method.cu"))
  dense <- withr::with_seed(1, crossprod(matrix(rbinom(4e4, 1, 0.02), 200)))
  at <- which(dense != 0, arr.ind = TRUE)
  a <- Matrix::sparseMatrix(at[, 1], at[, 2], x = dense[at], dims = dim(dense))
  make <- function(rows = a@i) new_power_method(a@p, rows, a@x, start = gpu_fill(1, 200))
  needs_gpu_for(make())

  before <- gpu_gc()$used
  method <- make()
  expect_gt(gpu_gc()$used - before, 12 * length(a@x))
  profile <- gpu_profile(c(iterate(method), iterate(method, 300)))
  expected <- eigen(dense, symmetric = TRUE)
  expect_equal(profile$value, c(sum(dense) / 200, expected$values[1]), tolerance = 1e-12)
  expect_equal(as_host(eigenvector(method)), abs(expected$vectors[, 1]), tolerance = 1e-9)
  expect_same(profile$bytes_up, 0)
  refuses(make(a@i + 200L), "do not describe")

  gpu_free(method)
  expect_gpuvec_error(iterate(method), "freed")
  expect_same(gpu_gc()$used, before)
  make()
  expect_same(gpu_gc()$used, before)
})

test_that("Thrust finds each run's maximum with a __device__ function from another file", {
  gpu_source(cuda_example("run-maxima.cu"))
  needs_gpu_for(run_maxima(1, 1))
  values <- withr::with_seed(1, replace(rnorm(6e4), c(5, 6, 7000, 7001), c(NaN, NA, NaN, Inf)))
  x <- as_gpu(values)
  for (n in c(1, 12, 6e4)) {
    expect_same(as_host(run_maxima(x, n)), apply(matrix(values, ncol = n), 2, max))
  }
  expect_gt(peak_of(run_maxima(x, 1)), 8)
  refuses(run_maxima(x, 7), "must divide")
})
