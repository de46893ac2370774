test_that("long plain data are uploaded once, and again when they change", {
  d <- data.frame(x = sin(1:2e5), y = cos(1:2e5))
  f <- function(p) sum((log(d$y + 2) - p * d[["x"]])^2)
  gradient <- gpu_gradient(f)
  expect_equal(gpu_profile(gradient(1))$bytes_up, 2 * 8 * 2e5)
  expect_equal(gpu_profile(gradient(2))$bytes_up, 0)
  d$x[5] <- 100
  profile <- gpu_profile(gradient(2))
  expect_equal(c(profile$bytes_up, profile$value), c(8 * 2e5, differences_of(f, 2)))
})

test_that("a change in place to a data.table is seen", {
  skip_if_not_installed("data.table")
  d <- data.table::data.table(x = rep(1, 2e5))
  gradient <- gpu_gradient(function(p) sum(p * d$x))
  expect_equal(gradient(1), 2e5)
  data.table::set(d, 1L, "x", 11)
  expect_equal(gradient(1), 2e5 + 10)
})

test_that("the tape's memory returns after a call, and after an error", {
  x <- as_gpu(matrix(sin(1:4e5), ncol = 2))
  gradient <- gpu_gradient(function(p) {
    total <- sum(cumsum(x %*% p)^2)
    if (p[1] > 5) besselJ(total, 0) else total
  })
  used <- function() {
    gc()
    gpu_memory()$used
  }
  gradient(1:2)
  before <- used()
  gradient(3:4)
  expect_error(gradient(6:7), class = "gpuvec_not_differentiable")
  expect_equal(used(), before)
})
