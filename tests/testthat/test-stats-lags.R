test_that("embed() and toeplitz() are R's", {
  for (x in list(c(a = 1, b = NA, c = 2.5, d = 7), 1:5, c(TRUE, NA, FALSE), c(1i, 2, 3))) {
    expect_each_plain(alist(embed(x), embed(x, 2), embed(x, length(x)), toeplitz(x)), x = x)
  }
  expect_each_plain(alist(embed(x, 3), embed(x, 1)), x = labelled(matrix(1:12, 4)))
  must_fail(expect_each_plain(alist(embed(x, 4), embed(x, 0)), x = 1:3, on_host = NA))
  expect_each_plain(alist(embed(x, 1.5)), x = 1:4, on_host = NA)
})

test_that("diffinv() is R's", {
  withr::local_seed(3)
  calls <- alist(diffinv(x), diffinv(x, 3), diffinv(x, 2, 3), diffinv(x, 12, differences = 2))
  for (x in list(rnorm(11), 1:10, c(1, NA, 3, Inf, 5), matrix(rnorm(21), 7))) {
    expect_each_plain(calls, x = x)
  }
  expect_each_plain(alist(diffinv(x, 2, 2, xi = c(1, 4, 2, 8))), x = rnorm(9))
  expect_each_plain(alist(diffinv(x, xi = matrix(1:3, 1))), x = matrix(rnorm(12), 4))
  must_fail(expect_each_plain(alist(diffinv(x, 0), diffinv(x, xi = 1:2)), x = 1:3, on_host = NA))
})
