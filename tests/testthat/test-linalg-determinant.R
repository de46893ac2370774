test_that("determinants have R's modulus and sign", {
  withr::local_seed(15)
  matrices <- c(
    lapply(c(1, 2, 3, 4, 5, 60, 61), random_matrix),
    list(diag(3)[3:1, ], matrix(c(2L, 1L, 1L, 3L), 2), matrix(0, 2, 2), matrix(1, 2, 3))
  )
  for (a in matrices) {
    may_fail(expect_algebra(function(a) det(a), a))
    may_fail(expect_algebra(function(a) determinant(a, logarithm = FALSE), a))
    may_fail(expect_algebra(function(a) determinant(1e200 * a), a))
  }
  for (a in list(diag(c(NA, 1)), diag(2) + 0i, matrix(0, 0, 0), 1:4)) {
    may_fail(expect_algebra(function(a) determinant(a), a, on_host = TRUE))
  }
})
