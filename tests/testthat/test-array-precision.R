test_that("single precision rounds as R's own writer does, and keeps NA apart from NaN", {
  withr::local_seed(3)
  values <- c(rnorm(100), 1e39, 1e-40, -0, Inf)
  expect_same(as_host(as_gpu(values, "single")), to_single(values))
  expect_same(as_host(as_gpu(as_gpu(values), "single")), to_single(values))
  missing <- c(NA, NaN, 1)
  expect_same(as_host(as_gpu(missing, "single")), missing)
  expect_same(as_host(as_gpu(as_gpu(as_gpu(missing), "single"), "double")), missing)
  expect_same(as_host(is.na(as_gpu(missing, "single") * 2)), is.na(missing))
  z <- c(NA, 1.5 - 2i)
  expect_same(as_host(as_gpu(z, "single")), z)
})

test_that("single precision survives scalars and integers, and no other double", {
  x <- as_gpu(c(1, 2), "single")
  singles <- list(x + 1, 2 / x, x * x, x^2, x + 1:2, x - TRUE, x * 1i, -x, x[1], sqrt(x), as_gpu(x))
  doubles <- list(x + c(1, 2), x + as_gpu(1), x + as_gpu(c(1i, 2i)), as_gpu(x, "double"), x > 1)
  expect_same(unique(vapply(singles, gpu_precision, "")), "single")
  expect_same(unique(vapply(doubles, gpu_precision, "")), "double")
  expect_same(gpu_precision(as_gpu(1:2, "single")), "double")
  expect_gpuvec_error(gpu_precision("a"), "bad_argument")
})

test_that("single-precision arithmetic is correctly rounded", {
  withr::local_seed(4)
  a <- to_single(rnorm(3000))
  b <- to_single(rnorm(3000))
  in_each_mode(for (operator in c(`+`, `-`, `*`, `/`)) {
    result <- operator(as_gpu(a, "single"), as_gpu(b, "single"))
    expect_same(as_host(result), to_single(operator(a, b)))
  })
  z <- complex(real = a, imaginary = b)
  x <- as_gpu(z, "single")
  in_each_mode(expect_equal(as_host((x * x + 1) / x), (z * z + 1) / z, tolerance = 1e-6))
})

test_that("single precision moves and holds half the bytes, and sums in double", {
  values <- rep(0.1, 1e5)
  expect_same(counts_of(x <- as_gpu(values, "single"), "bytes_up"), c(bytes_up = 4e5))
  expect_same(counts_of(as_host(x), "bytes_down"), c(bytes_down = 4e5))
  expect_same(sum(x), sum(to_single(values)))
})
