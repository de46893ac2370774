test_that("prcomp() and mahalanobis() are R's, up to the signs of the components", {
  unsigned <- function(fit) {
    fit$x <- abs(fit$x)
    fit$rotation <- abs(fit$rotation)
    fit
  }
  calls <- alist(
    unsigned(prcomp(x)), unsigned(prcomp(x, scale. = TRUE, rank. = 2)),
    prcomp(x, center = FALSE, retx = FALSE, tol = 0.1)$sdev, summary(prcomp(x))$importance,
    mahalanobis(x, colMeans(x), cov(x))
  )
  expect_each_plain(calls, x = as.matrix(USArrests), tolerance = 1e-10)
  expect_true(is_gpu(with_gpu(prcomp(as_gpu(USArrests)))$x))
})
