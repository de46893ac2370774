test_that("diag() takes a diagonal, or makes a matrix that needs no memory", {
  agreeing <- matrix(1:6, 2, dimnames = list(c("a", "b"), c("a", "b", "c")))
  for (x in list(agreeing, labelled(agreeing), t(agreeing) > 2, agreeing + 1i, agreeing[0, ])) {
    expect_algebra(function(x) list(diag(x), diag(x, names = FALSE)), x)
  }
  for (x in list(c(a = 1.5, b = NA), 1:3, c(TRUE, NA), c(1i, 2), 3, array(1:2, 2))) {
    expect_algebra(function(x) list(diag(x), diag(x, 4), diag(x, 2, 5), diag(x, ncol = 1)), x)
  }
  for (f in c(function(x) diag(x, -1), function(x) diag(x, 0), function(x) diag(x[0]))) {
    may_fail(expect_algebra(f, 1:2, on_host = TRUE))
  }
  must_fail(expect_algebra(function(x) diag(x, 2), agreeing, on_host = TRUE))
  expect_lt(peak_of(expect_same(with_gpu(sum(diag(as_gpu(2), 2000))), 4000)), 1e5)
})
