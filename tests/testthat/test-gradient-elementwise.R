test_that("element-wise functions have R's first and second derivatives", {
  expect_cases("elementwise")
})

test_that("the polygamma functions have them too, though the device lacks the higher ones", {
  expect_cases("polygamma", fallback = "allow")
})

test_that("both orders agree with deriv(), on random points", {
  withr::local_seed(1)
  code <- quote(exp(-a * b) * pnorm(a / b) + lgamma(a + b)^2 - sqrt(a) * tanh(b) + a^b)
  exact <- deriv(code, c("a", "b"), function(a, b) NULL, hessian = TRUE)
  f <- eval(bquote(function(p) with(p, .(code))))
  for (turn in 1:5) {
    p <- list(a = runif(1, 0.2, 3), b = runif(1, 0.2, 3))
    expected <- attributes(exact(p$a, p$b))
    expect_equal(unlist(gpu_gradient(f)(p)), expected$gradient[1, ], tolerance = 1e-12)
    expect_equal(gpu_hessian(f)(p), expected$hessian[1, , ], tolerance = 1e-12)
  }
})

test_that("what is not used adds nothing, even where it is NaN", {
  p <- c(-1, 0, 4)
  x <- matrix(c(1, NA, 3, 4, 5, 6), 3)
  for (least in c(1e5, 2)) {
    withr::local_options(gpuvec.min_length = least)
    root <- function(p) sum(ifelse(p > 0, suppressWarnings(sqrt(p)), p))
    expect_equal(gpu_gradient(root)(p), c(1, 1, 0.25))
    expect_equal(gpu_hessian(root)(p), diag(c(0, 0, -1 / 32)))
    expect_equal(gpu_gradient(function(p) sum((1 / p)[p != 0]))(p), c(-1, 0, -1 / 16))
    expect_equal(gpu_gradient(function(b) sum(x %*% b, na.rm = TRUE))(1:2), c(4, 10))
    expect_equal(gpu_gradient(function(b) sum(x %*% b))(1:2), c(NA_real_, NA))
    expect_equal(gpu_gradient(function(p) sum(ifelse(p > -5, p, stop("unused"))))(p), c(1, 1, 1))
  }
})

test_that("ties and kinks give what the manual says", {
  slope <- function(f, p) gpu_gradient(f)(p)
  expect_equal(slope(max, c(2, 1, 2)), c(0.5, 0, 0.5))
  expect_equal(slope(function(p) sum(pmax(p, 0)), -1:1), c(0, 0.5, 1))
  expect_equal(slope(function(p) sum(abs(p)), -1:1), c(-1, 0, 1))
  expect_equal(slope(function(p) cummax(p)[3], c(2, 2, 1)), c(0, 1, 0))
  expect_equal(slope(function(p) sqrt(p)^2, 0), 0)
  expect_equal(slope(function(p) sum(p^0 + 0^p[2]), c(0, 1)), c(0, 0))
})
