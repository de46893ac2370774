test_that("chol() and chol2inv() give R's factors and inverses", {
  withr::local_seed(13)
  for (order in c(1, 3, 150)) {
    a <- labelled(positive_definite(order))
    expect_algebra(function(a) chol(a), a)
    expect_algebra(function(a) chol(a), replace(a, lower.tri(a), NA))
    expect_algebra(function(a) chol2inv(chol(a)), a)
    expect_algebra(function(a) chol2inv(a, size = (nrow(a) + 1) / 2), a)
    expect_single_algebra(function(a) chol2inv(chol(a)), a)
  }
  expect_algebra(function(a) chol(a), c(x = 4L))
  must_fail(expect_algebra(function(a) chol(a), diag(c(rep(1, 11), -1))))
  must_fail(expect_algebra(function(a) chol(a), matrix(1, 2, 3)))
  must_fail(expect_algebra(function(a) chol2inv(a), diag(c(1, 1, 0))))
  expect_gpuvec_error(chol(as_gpu(matrix(1, 2, 2))), "not_positive_definite", "order 2")
  for (a in list(diag(2) + 0i, matrix(c(1, 0, NA, 1), 2), diag(c(Inf, 1)), matrix(0, 0, 0))) {
    may_fail(expect_algebra(function(a) chol(a), a, on_host = TRUE))
  }
  expect_algebra(function(a) chol(a, pivot = TRUE), positive_definite(4), on_host = TRUE)
  must_fail(expect_algebra(function(a) chol2inv(a, 3), diag(2), on_host = TRUE))
})
