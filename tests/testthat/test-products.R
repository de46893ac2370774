test_that("products give R's answers, with an array on either side", {
  a <- matrix(1:6, 2, dimnames = list(c("p", "q"), NULL))
  expect_like_base(function(x, y) x %*% y, a, t(a) / 2)
  expect_like_base(function(x, y) crossprod(x, y), a, c(1, 2))
  expect_like_base(function(x) tcrossprod(x), a)
  expect_same(a %*% t(a), base::`%*%`(a, t(a)))
  x <- as_gpu(a)
  expect_s3_class(x %*% 1:3, "gpu_array")
  expect_same(cpp_state(x), "stored")
  expect_gpuvec_error(x %*% x, "bad_argument", "non-conformable")
})

test_that("a Matrix works as an operand on either side", {
  skip_if_not_installed("Matrix")
  dense <- matrix(c(1, 2, 3, 4), 2)
  for (m in list(Matrix::Matrix(dense), Matrix::sparseMatrix(1:2, 2:1, x = c(5, 6)))) {
    for (f in c(`%*%`, crossprod, tcrossprod, Matrix::crossprod, `*`, `+`, `>`)) {
      expect_same(as.matrix(f(m, as_gpu(dense))), as.matrix(f(m, dense)))
      expect_same(as.matrix(f(as_gpu(dense), m)), as.matrix(f(dense, m)))
    }
  }
  expect_gpuvec_error(as_gpu(m), "unsupported", "sparse")
})

test_that("from R 4.4 the package masks nothing", {
  masked <- intersect(getNamespaceExports("gpuvec"), c(ls(baseenv()), getNamespaceExports("stats")))
  needed <- c("%*%", "crossprod", "tcrossprod")[getRversion() < c("4.3.0", "4.4.0", "4.4.0")]
  expect_setequal(masked, needed)
})
