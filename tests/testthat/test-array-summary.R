test_that("sums and means have R's type and R's missing values", {
  cases <- list(
    logical(), integer(), numeric(), complex(), c(TRUE, NA, TRUE), NA, c(1L, NA, 5L), 1:100,
    c(1.5, NA), c(1.5, NaN), c(Inf, 1), c(Inf, -Inf), c(-Inf, NA), c(1 + 2i, 3 - 1i),
    c(1 + 2i, complex(real = NA, imaginary = 1)), c(1i, complex(real = 2, imaginary = NaN))
  )
  in_each_mode(for (values in cases) {
    for (na.rm in c(FALSE, TRUE)) {
      expect_like_base(function(x) sum(x, na.rm = na.rm), values, info = deparse1(values))
      expect_like_base(function(x) mean(x, na.rm = na.rm), values, info = deparse1(values))
    }
  })
})

test_that("sums of integers are exact, and overflow as R's do", {
  top <- .Machine$integer.max
  in_each_mode({
    expect_like_base(sum, c(top, top, -top))
    expect_like_base(sum, rep(top, 1e5))
    expect_like_base(sum, rep(-top, 3))
    expect_like_base(mean, rep(c(top, top - 1L), 1e4))
  })
})

test_that("sums survive cancellation and partial overflow", {
  in_each_mode({
    expect_same(sum(as_gpu(c(1e16, 1, -1e16))), 1)
    expect_same(sum(as_gpu(rep(c(1e100, 1, -1e100), 1e4))), 1e4)
    expect_same(sum(as_gpu(c(1e308, 1e308, -1e308))), 1e308)
    expect_same(sum(as_gpu(c(1e308, 1e308))), Inf)
    expect_same(mean(as_gpu(rep(1.5e308, 5000))), 1.5e308)
    expect_same(sum(as_gpu(c(1e308, 1e308, -1e308) + 1i)), 1e308 + 3i)
  })
})

test_that("the mean of NIST's NumAcc4 is its certified value", {
  values <- c(10000000.2, rep(c(10000000.1, 10000000.3), 500))
  expect_same(mean(as_gpu(values)), 10000000.2)
})

test_that("sums agree with R's long double at every length", {
  withr::local_seed(9)
  in_each_mode(for (n in c(awkward_lengths[-1], 9e6 + 1)) {
    values <- runif(n)
    expect_equal(sum(as_gpu(values)), sum(values), tolerance = 4e-16)
    expect_equal(mean(as_gpu(values) * 3), mean(values * 3), tolerance = 4e-16)
  })
})

test_that("a sum has the same bits lazy or stored, interpreted or compiled", {
  withr::local_seed(10)
  # The terms cancel so heavily that the order of additions shows in the result.
  half <- rnorm(5e6) * 10^runif(5e6, 0, 40)
  x <- as_gpu(sample(c(half, -half, 1)))
  totals <- numeric()
  in_each_mode(totals <- c(totals, sum(x * 1), sum(x * 1), sum(gpu_eval(x * 1))))
  expect_length(unique(totals), 1)
})

test_that("sum() takes several arguments", {
  expect_like_base(function(a, b) sum(a, b, 2L, na.rm = TRUE), c(1L, NA), c(4.5, NaN))
  expect_like_base(function(a) sum(a, 1, na.rm = TRUE), c(Inf, -Inf))
  expect_gpuvec_error(sum(as_gpu(1), "a"), "bad_argument", "character")
  expect_gpuvec_error(sum(as_gpu(1), na.rm = "yes"), "bad_argument", "`na.rm`")
})

test_that("the rest of the Summary group follows R, on the device", {
  cases <- c(awkward[1:3], list(
    logical(), integer(), numeric(), NA, NA_integer_, c(NaN, 2), c(TRUE, TRUE), c(FALSE, NA), 0:1,
    c(0, Inf), c(-Inf, 2, Inf), c(1e300, 1e300, 1e-300, -3), c(-2, 0.5), matrix(1:6, 2)
  ))
  in_each_mode(for (values in cases) {
    for (generic in c("min", "max", "range", "any", "all", "prod")) {
      for (na.rm in c(FALSE, TRUE)) {
        f <- function(x) do.call(generic, list(x, na.rm = na.rm))
        tidy <- if (generic == "prod") blur_missing else identity
        expect_like_base(f, values, tidy = tidy, info = c(generic, deparse1(values)))
      }
    }
    expect_like_base(function(x) range(x, finite = TRUE), values)
    expect_no_fallback(suppressWarnings(c(range(as_gpu(values)), prod(as_gpu(values)))))
  })
  expect_like_base(function(a, b) max(a, b, 2L), 1:3, c(0.5, 1))
  expect_like_base(function(a, b) all(a, b), c(TRUE, NA), c(TRUE, FALSE))
  expect_like_base(function(a) prod(a, 2, na.rm = TRUE), c(0, Inf))
  expect_gpuvec_error(max(as_gpu(1i)), "bad_argument", "complex")
})

test_that("the Summary group reads its options as R does", {
  expect_on_device(function(x) range(x, finite = 1), c(1, 2, Inf))
  expect_like_base(function(x) range(x, "1"), c(9, 10, 2))
  expect_like_base(function(x) max(x, "1"), c(9, 10, 2))
  expect_same(c(sum(as_gpu(c(1, NA)), na.rm = NA), max(as_gpu(c(2, NA)), na.rm = NA)), c(1, 2))
})

test_that("complex products follow R", {
  cases <- list(complex(), c(1 + 2i, 3 - 1i, 0.5i), c(2i, NA), c(1e300i, 1e300, 1e-300), 0:1 * 1i)
  in_each_mode(for (z in cases) {
    for (na.rm in c(FALSE, TRUE)) {
      expect_equal(prod(as_gpu(z), na.rm = na.rm), prod(z, na.rm = na.rm), tolerance = 1e-15)
    }
  })
  z <- exp(complex(imaginary = seq_len(1e5)))
  expect_no_fallback(expect_equal(prod(as_gpu(z)), prod(z), tolerance = 1e-15))
})

test_that("extremes and products are right at every length, and fuse", {
  withr::local_seed(19)
  in_each_mode(for (n in c(awkward_lengths[-1], 3e6 + 1)) {
    values <- exp(rnorm(n) / 100)
    x <- as_gpu(values)
    expect_same(range(x - 2), range(values - 2))
    expect_equal(prod(x), prod(values), tolerance = 1e-15)
    expect_same(c(any(x == values[n]), all(x != values[n])), c(TRUE, FALSE))
  })
  expect_same(counts_of(range(exp(x) - x)), c(launches = 1, uploads = 0, downloads = 0))
  expect_same(prod(as_gpu(rep(c(2^1000, 2^-1000), each = 5000))), 1)
})

test_that("a reduction past 2^32 elements counts every one", {
  skip_without_gpu()
  n <- 2^33 + 5
  expect_same(sum(gpu_seq(1, n) > 2), n - 2)
  expect_same(mean(gpu_seq(1, n)), (n + 1) / 2)
  expect_same(sum(gpu_fill(.Machine$integer.max, 2^34)), (2^31 - 1) * 2^34)
})
