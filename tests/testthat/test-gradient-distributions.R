test_that("densities, probabilities and quantiles have R's first and second derivatives", {
  expect_cases("distributions")
})

test_that("the edges of a parameter's range have the derivative from within", {
  expect_equal(gpu_gradient(function(p) sum(dbinom(c(0, 3), 3, p, log = TRUE)))(0:1), c(-3, 3))
  expect_equal(gpu_gradient(function(p) dpois(0, p, log = TRUE))(0), -1)
  expect_no_warning(expect_equal(gpu_gradient(function(p) dgamma(-1, p[1], p[2]))(1:2), c(0, 0)))
})

test_that("the F density has its limit's derivatives with infinite degrees of freedom", {
  slopes <- function(f) gpu_gradient(f)(c(1.5, 7))
  expect_equal(
    slopes(function(p) df(p[1], p[2], Inf, log = TRUE)),
    slopes(function(p) dchisq(p[1] * p[2], p[2], log = TRUE) + log(p[2]))
  )
  expect_equal(
    slopes(function(p) df(p[1], Inf, p[2], log = TRUE)),
    slopes(function(p) dchisq(p[2] / p[1], p[2], log = TRUE) + log(p[2] / p[1]^2))
  )
})
