# Launches stay short enough for a card that also drives a display.

test_that("results keep their bits however a pass is divided among launches", {
  skip_without_gpu()
  x <- gpu_eval(gpu_rnorm(2.5e6))
  table <- `dim<-`(x, c(500, 5000))
  work <- gpu_function(function() {
    as_host(list(
      sin(x), sum(exp(x)), prod(1 + x / 1e3), sum(x > 0), range(x), sum(x * 1i), cumsum(x),
      which(x > 2), rowSums(table), colMeans(table), colSums(matrix(x, ncol = 2)),
      gpu_which_max(x, 50), dist(matrix(x[1:5000], 5)), cumsum(x > 0)
    ))
  })
  withr::defer(cpp_limit_launches(0))
  in_each_mode({
    cpp_limit_launches(0)
    whole <- work()
    few <- cpp_limit_launches(1)
    expect_same(work(), whole)
    expect_gt(cpp_limit_launches(0), few + 100)
  })
})

test_that("several totals in one pass keep their bits when it is split", {
  skip_without_gpu()
  x <- sin(1:4e6)
  gradient <- gpu_gradient(function(p) sum(p[1] * x + p[2] * x^2))
  withr::defer(cpp_limit_launches(0))
  in_each_mode({
    cpp_limit_launches(0)
    whole <- gradient(1:2)
    expect_equal(whole, c(sum(x), sum(x^2)))
    cpp_limit_launches(1)
    expect_same(gradient(1:2), whole)
  })
})

test_that("a launch's length follows its cost", {
  skip_without_gpu()
  skip_under_sanitizer("too slow")
  kernels_for <- function(x) {
    cpp_limit_launches(0)
    sum(x)
    cpp_limit_launches(0)
  }
  x <- gpu_seq(2^28) / 2^23
  expect_lte(kernels_for(x), 1)
  expect_gte(kernels_for(with_gpu(pgamma(x, 20))), 64)
})
