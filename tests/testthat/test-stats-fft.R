test_that("fft() has R's sign, scaling and attributes, at any size and rank", {
  withr::local_seed(41)
  arrays <- c(
    lapply(c(2, 3, 64, 131, 1000, 1009), function(n) as.vector(complex_array(n))),
    lapply(list(5, c(6, 10), c(1, 7), c(3, 4, 5), c(2, 1, 3, 5), c(2, 3, 4, 5, 3)), complex_array),
    list(c(a = 1, b = 5), 1:12, c(TRUE, FALSE, TRUE), labelled(matrix(1:6, 2)), 7, numeric())
  )
  for (z in arrays) {
    expect_algebra(function(z) fft(z), z, tolerance = 1e-12)
    expect_algebra(function(z) stats::fft(2 * z, inverse = TRUE), z, tolerance = 1e-12)
    expect_single_algebra(function(z) fft(z), z + 0, tolerance = 1e-5)
  }
  expect_algebra(function(z) is.na(fft(z)), c(1, NA, 3, 4, 5))
})

test_that("fft() gives a known transform, and leaves its input alone", {
  wave <- exp(2i * pi * 3 * (0:15) / 16)
  z <- as_gpu(wave)
  expect_lt(relative_error(with_gpu(fft(z)), 16 * (0:15 == 3)), 1e-14)
  expect_same(as_host(z), wave)
  expect_same(counts_of(with_gpu(fft(z))), c(launches = 1, uploads = 0, downloads = 0))
})

test_that("a long transform in single precision has a relative error below 1e-6", {
  withr::local_seed(42)
  n <- if (on_gpu()) 2^24 else 2^16
  z <- as_gpu(gpu_rnorm(n) + 1i * gpu_rnorm(n), "single")
  expect_lt(relative_error(with_gpu(fft(z)), fft(as_host(z))), 1e-6)
})

test_that("more shapes than there are plans each give R's answer, twice", {
  for (n in rep(2:21, 2)) expect_algebra(function(z) fft(z), sqrt(seq_len(n)))
})

test_that("mvfft() transforms each column", {
  withr::local_seed(43)
  thin <- lapply(list(c(1, 4), c(131, 2)), complex_array)
  for (z in c(list(labelled(random_matrix(12, 5))), thin)) {
    expect_algebra(function(z) list(mvfft(z), mvfft(z, inverse = TRUE)), z)
    expect_single_algebra(function(z) mvfft(z), z)
  }
  must_fail(expect_algebra(function(z) mvfft(z), 1:4, on_host = TRUE))
  refuses(with_gpu(fft(as_gpu(1:4), inverse = NA)), "`inverse`")
})

test_that("convolve() gives R's answer for each type", {
  withr::local_seed(44)
  pairs <- list(
    list(rnorm(9), rnorm(9)), list(c(a = 1, b = 2, c = 4), 1:2), list(rnorm(40) + 1i, rnorm(7)),
    list(1:5, 2), list(1:2, 1:4), list(c(TRUE, FALSE), c(TRUE, TRUE))
  )
  for (pair in pairs) {
    is_trimmed_oddly <- !length(pair[[2]]) %in% 2:length(pair[[1]])
    for (type in c("circular", "o", "filter")) {
      for (conj in c(TRUE, FALSE)) {
        may_fail(expect_algebra(
          function(x, y) convolve(x, y, conj, type), pair[[1]], pair[[2]],
          on_host = type == "filter" && is_trimmed_oddly
        ))
      }
    }
  }
  expect_algebra(function(x, y) convolve(x, y), random_matrix(4, 3), random_matrix(4, 3))
  expect_algebra(function(y, x) convolve(x, y, type = "open"), 1:3, 1:5)
  expect_single_algebra(function(x, y) convolve(x, y, type = "open"), rnorm(9), rnorm(4))
  refuses(with_gpu(convolve(as_gpu(1:2), 1:2, type = "x")), "circular")
})
