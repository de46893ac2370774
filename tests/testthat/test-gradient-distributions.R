test_that("densities, probabilities and quantiles have R's first and second derivatives", {
  expect_cases("distributions")
})

test_that("the edges of a parameter's range have the derivative from within", {
  expect_equal(gpu_gradient(function(p) sum(dbinom(c(0, 3), 3, p, log = TRUE)))(0:1), c(-3, 3))
  expect_equal(gpu_gradient(function(p) dpois(0, p, log = TRUE))(0), -1)
  expect_no_warning(expect_equal(gpu_gradient(function(p) dgamma(-1, p[1], p[2]))(1:2), c(0, 0)))
})
