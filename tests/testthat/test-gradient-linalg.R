test_that("products, solutions and factorisations have R's first and second derivatives", {
  expect_cases("linalg")
})

test_that("a sparse matrix of data may be Matrix's or on the device, on either side", {
  skip_if_not_installed("Matrix")
  withr::local_seed(3)
  s <- Matrix::rsparsematrix(8, 5, 0.4)
  b <- rnorm(5)
  curvature <- 2 * crossprod(as.matrix(s))
  for (a in list(s, as_gpu(s))) {
    turned <- Matrix::t(s)
    for (f in list(function(b) sum((a %*% b)^2), function(b) sum((b %*% turned)^2))) {
      expect_equal(gpu_gradient(f)(b), drop(curvature %*% b))
      expect_equal(gpu_hessian(f)(b), curvature)
    }
  }
})
