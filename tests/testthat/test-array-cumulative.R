scans <- c("cumsum", "cumprod", "cummax", "cummin")

test_that("running totals have R's types, names, missing values and warnings", {
  top <- .Machine$integer.max
  cases <- list(
    logical(), numeric(), complex(), c(TRUE, FALSE, NA, TRUE), c(a = 2L, b = -3L, c = 4L),
    matrix(c(2, 0.5, -4, 8), 2), c(1, NA, 2), c(1, NaN, 2), c(0, -0, 0), c(-0, 1),
    c(1, Inf, -Inf, 2), c(Inf, 0, 1), c(top, 1L, -5L), c(-top, -1L), c(top, NA, 1L),
    c(top, -top, top), c(1 + 2i, 3i, -2),
    c(1e308, 1e308, -1e308), c(5e-324, 1e308, 1e308, -1e308), c(1e16, 1, -1e16)
  )
  in_each_mode(for (x in cases) {
    for (name in scans[if (is.complex(x)) 1:2 else 1:4]) expect_on_device(get(name), x, info = name)
  })
  expect_gpuvec_error(cummax(as_gpu(1i)), "bad_argument", "complex")
})

test_that("running totals are right at every length", {
  withr::local_seed(50)
  # The last has three levels in the GPU's tree of totals.
  in_each_mode(for (n in c(awkward_lengths[-1], 8192, 8193, 8.5e6 + 1)) {
    whole <- random_vector("integer", n)
    late_na <- replace(whole, ceiling(0.9 * n), NA)
    for (x in list(late_na, late_na / 8)) {
      for (f in list(cumsum, cummax, cummin)) expect_on_device(f, x, info = n)
    }
    expect_on_device(cumsum, whole * (1 + 0.5i), info = n)
    values <- exp(rnorm(n) / 1e3)
    error_of <- function(f, x) max(Mod(as_host(f(as_gpu(x))) / f(x) - 1))
    expect_lt(max(error_of(cumsum, values), error_of(cumprod, values)), 1e-15)
    # R rounds a complex product to doubles at each step.
    expect_lt(error_of(cumprod, values * exp(1i * values)), 4e-16 * sqrt(n))
  })
})

test_that("a running sum of integers is NA from its first overflow on", {
  x <- c(rep(30000L, 1e5), rep(-30000L, 1e5))
  in_each_mode({
    expect_on_device(cumsum, x)
    expect_on_device(cumsum, replace(x, 5e4, NA))
  })
})

test_that("running sums survive cancellation, and partial totals that overflow", {
  in_each_mode({
    expect_same(cumsum(as_gpu(rep(c(1e100, 1, -1e100), 1e4)))[[3e4]], 1e4)
    x <- rep(c(-1e308, 1e308, 1e308, -1e308), each = 1e4) * (seq_len(4e4) %% 5000 == 0)
    expect_on_device(cumsum, x)
    z <- as_gpu(complex(real = 1, imaginary = x))
    expect_same(as_host(cumsum(z)), complex(real = seq_along(x), imaginary = cumsum(x)))
  })
})

test_that("a running sum has the same bits lazy or stored, interpreted or compiled", {
  withr::local_seed(51)
  half <- rnorm(2e6) * 10^runif(2e6, 0, 40)
  x <- as_gpu(c(half, -sample(half)))
  results <- list()
  in_each_mode(for (run in 1:3) results <- c(results, list(as_host(cumsum(x * 1)))))
  expect_length(unique(c(results, list(as_host(cumsum(x))))), 1)
})

test_that("a running total fuses with what feeds it", {
  n <- 1e6
  peak <- peak_of(profile <- gpu_profile(cumsum(gpu_runif(n)^2 - 0.5)))
  expect_same(profile$launches, 1)
  expect_lt(peak, 8 * n + 1e5)
})
