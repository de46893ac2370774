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

test_that("statistics of singles survive squares and sums that single precision cannot hold", {
  withr::local_seed(5)
  calls <- alist(
    sd(x), scale(x), scale(x, FALSE), cor(x), cor(x[, 1], x), cor(x, use = "pairwise"), dist(x),
    dist(x, "minkowski", p = 3), apply(x, 2, sd), weighted.mean(x, x), prop.table(x, 2),
    apply(x, 2, function(v) weighted.mean(v, v)), prcomp(x, scale. = TRUE)$sdev, colMeans(x),
    sqrt(var(x[, 1])), norm(x, "F") / 4
  )
  values <- matrix(runif(12, 1, 3), 6)
  for (data in list(values * 1e20, values * 3e37, values * 1e-25, 2^24 + 2 * round(values))) {
    x <- as_gpu(data, "single")
    for (call in calls) {
      f <- as.function(list(x = NULL, call))
      found <- gpu_function(f)(x)
      expect_lt(relative_error(c(as_host(found)), c(f(as_host(x)))), 1e-5, deparse1(call))
      if (is_gpu(found)) expect_same(gpu_precision(found), "single", deparse1(call))
    }
  }
  near_limit <- as_gpu(values[rep(1:6, 100), ] * 1e19, "single")
  expect_lt(relative_error(with_gpu(cov(near_limit)), cov(as_host(near_limit))), 1e-5)
})

test_that("a search compares singles as `==` does", {
  s <- as_gpu(c(0.1, 0.7), "single")
  with_gpu({
    expect_same(as_host(s %in% 0.1), as_host(s == 0.1))
    expect_same(as_host(match(0.7, s)), 2L)
    expect_same(as_host(findInterval(s, 0.7)), as.integer(as_host(s >= 0.7)))
    expect_same(as_host(s %in% c(0.1, 0.7)), as_host(s == c(0.1, 0.7)))
  })
})
