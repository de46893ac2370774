test_that("subscripts, joins and reshapes have R's first and second derivatives", {
  expect_cases("shapes")
})

test_that("a long subscript with repeats repeats its bits", {
  withr::local_seed(2)
  g <- sample(50, 2e5, TRUE)
  y <- rnorm(2e5)
  gradient <- gpu_gradient(function(b) sum((y - b[g])^2))
  b <- rnorm(50)
  expect_equal(gradient(b), as.vector(rowsum(2 * (b[g] - y), g)))
  expect_identical(gradient(b), gradient(b))
})
