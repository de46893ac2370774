test_that("var(), cov() and cor() are R's, for each use of missing values", {
  set.seed(81)
  x <- labelled(random_matrix(30, 4)) + 1000
  y <- small_counts(30, 2)
  for (gaps in c(0, 0.05)) {
    x <- with_gaps(x, gaps)
    y <- with_gaps(y, gaps)
    for (use in c("everything", "complete", "pairwise", "na.or.complete")) {
      calls <- alist(
        cov(x, use = use), cor(x, use = use), cor(x, y, use), cov(x[, 1], y, use),
        cor(x, y[, 1], use), cor(x[, 1], y[, 1], use), var(x, use = use),
        cor(x[, 1], y[, 1], use, "spearman")
      )
      ranked <- alist(cor(x, y, use, "spearman"), cov(y, method = "spearman", use = use))
      if (use != "pairwise") calls <- c(calls, ranked)
      expect_each_plain(calls, x = x, y = y, tolerance = 1e-12)
    }
    calls <- alist(
      var(x), var(x[, 1]), var(x, y, TRUE), sd(x), sd(y[, 1], na.rm = TRUE), var(y[, 1] > 0),
      mad(x), IQR(y, na.rm = TRUE), weighted.mean(x[, 1], abs(y[, 1])), weighted.mean(x),
      weighted.mean(1:30, x[, 2], na.rm = TRUE)
    )
    expect_each_plain(calls, x = x, y = y, tolerance = 1e-12)
  }
  others <- alist(
    cor(x, use = "all.obs"), cor(x, y, method = "kendall"), cor(x[, 1]), cov(x, y[-1, ]),
    cor(x, y, "pairwise", "spearman"), var(x[1, 1]), cor(x, use = "sometimes")
  )
  may_fail(expect_each_plain(others, x = x, y = y, on_host = TRUE))
  expect_single_algebra(function(x) cor(x) + cov(x), random_matrix(50, 3))
})

test_that("constant and infinite columns are treated as R does", {
  calls <- alist(cor(x), cov(x), cor(x, x), var(x[, 2]), apply(x, 2, sd))
  expect_each_plain(calls, x = cbind(1:3, 0.1, c(2, 7, 1)))
  expect_each_plain(calls, x = cbind(1:3, c(1, Inf, 2)))
  extreme <- cbind(c(1, 5, 2, 4) * 1e200, c(3, 1, 2, 7) * 1e-100, c(1, 2, NA, 9))
  expect_each_plain(alist(cor(x[, 1], x[, -1]), cor(x, use = "pairwise")), x = extreme)
  expect_each_plain(alist(apply(x[, 1:2], 2, cor, 1:4)), x = extreme, on_host = TRUE)
  # NIST's NumAcc4 has a standard deviation of 0.1, which its doubles keep to eight digits.
  x <- as_gpu(c(10000000.2, rep(c(10000000.1, 10000000.3), 500)))
  expect_equal(with_gpu(sd(x)), 0.1, tolerance = 1e-8)
  expect_false(is_gpu(with_gpu(var(x))))
})

test_that("constant, missing and lone columns give R's diagonal and warnings for each use", {
  calls <- alist(
    cor(x, use = "pairwise"), cor(x, x, use = "pairwise"), cor(x), cor(x[, 1, drop = FALSE]),
    cor(x[, 1, drop = FALSE], use = "pairwise"), cov(x, use = "pairwise")
  )
  for (x in list(cbind(1, c(1, 2, 4)), cbind(0.1, 0.1, c(1, NA, 4, 2)), cbind(NA, c(1, 2, 4)))) {
    expect_each_plain(calls, x = x)
  }
  expect_each_plain(alist(cor(x, method = "spearman", use = "pairwise")), x = cbind(1, c(1, 2, 4)))
})

test_that("a variance is finite even where the sum of its squares is not", {
  skip_if(.Machine$sizeof.longdouble < 12, "needs R's long double")
  x <- c(1.2e154, -1.2e154, 1e154, 0)
  expect_each_plain(alist(var(x), cov(cbind(x, rev(x))), sd(x)), x = x)
})

test_that("cov2cor() is R's", {
  for (x in list(cov(longley), diag(c(1, 0)), matrix(c(4L, 1L, 1L, 9L), 2))) {
    expect_each_plain(alist(cov2cor(x)), x = x)
  }
  must_fail(expect_each_plain(alist(cov2cor(x)), x = matrix(1:6, 2)))
})
