test_that("sweep() and scale() are R's", {
  set.seed(62)
  calls <- alist(
    sweep(x, 2, colMeans(x)), sweep(x, 1, rowSums(x), "/"), sweep(x, 1:2, x, pmax),
    sweep(x, 1, x[, 1] > 0, "*"), sweep(x, 3, x[1, ]), sweep(x, TRUE, x[, 1], "+"),
    sweep(x, 2, 1:3), sweep(x, 2, 2, function(a, b, k) a^b + k, k = 1), scale(x),
    scale(x, FALSE), scale(x, scale = FALSE), scale(x, x[1, ], x[2, ]), scale(x[, 1]),
    scale(x, 1:4, TRUE), scale(cbind(x, 0.1))
  )
  for (x in list(labelled(random_matrix(7, 4)), with_gaps(small_counts(9, 4)))) {
    may_fail(expect_each_plain(calls, x = x))
  }
  expect_each_plain(alist(sweep(x, c("Sex", "Age"), x[1, , , 1])), x = unclass(Titanic))
  may_fail(expect_each_plain(alist(scale(x, 1:2)), x = diag(3), on_host = TRUE))
  mine <- function(a, b) a - 2 * b
  expect_each_plain(alist(sweep(x, 1, 1:3, "mine"), outer(x, 1:2, "mine")), x = diag(3))
})
