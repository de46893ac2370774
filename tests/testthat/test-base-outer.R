test_that("outer() is R's, and lazy", {
  calls <- alist(
    outer(x, y), x %o% y, outer(x, y, "+"), outer(y, x, pmin), outer(x, y, `<`),
    outer(x, y, function(a, b, k) exp(-(a - b)^2 / k), k = 3)
  )
  expect_each_plain(calls, x = c(a = 1L, b = NA, c = 3L), y = 1:2)
  expect_each_plain(calls, x = labelled(random_matrix(2, 3)), y = c(0.5, 2))
  may_fail(expect_each_plain(alist(outer(x, x, function(a, b) 1)), x = 1:2))
  x <- gpu_eval(as_gpu(rnorm(3000)))
  expect_lt(unheard(peak_of(with_gpu(rowSums(dnorm(outer(x, x, "-")))))), 5e6)
})

test_that("kronecker() is R's", {
  calls <- alist(
    kronecker(x, y), base::kronecker(y, x, "+"), x %x% y, kronecker(x, y, make.dimnames = TRUE),
    kronecker(x, y, function(a, b, k) a - k * b, k = 2)
  )
  for (y in list(matrix(c(0.5, NA, 2, 3), 2), 1:3, array(1:8, c(2, 2, 2)))) {
    expect_each_plain(calls, x = labelled(matrix(1:6, 2)), y = y)
  }
  m <- matrix(1:400 / 7, 20)
  expect_placed(kronecker(m, diag(3)))
})
