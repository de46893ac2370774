test_that("the interpreter and compiled kernels give the same bits", {
  skip_without_gpu()
  results <- function(policy) {
    withr::with_seed(18, with_compiling(policy, suppressWarnings({
      x <- gpu_runif(1e5 + 1) * 10
      powers <- list(x^(x - 5), (x * 1i)^x, sum(x^0.3))
      sheet <- with_gpu(matrix(x[-1], 1000))
      powers <- c(powers, with_gpu(list(rowSums(sheet), colSums(sheet), apply(sheet, 1, cumsum))))
      as_host(c(expressions_of_every_operation(complex_math), powers))
    })))
  }
  expect_same(results("always"), results("never"))
})

test_that("small, cold work never compiles, and a loop compiles once", {
  skip_without_gpu()
  child <- in_new_r(env = c(GPUVEC_CACHE = "off", GPUVEC_COMPILE = "auto"), {
    small <- gpu_runif(1e5)
    large <- gpu_runif(1e8)
    c(
      gpu_profile(for (k in 1:20) sum(small * k + small / 3))$compiles,
      gpu_profile(for (k in 1:20) sum(large * k + large / 3))$compiles
    )
  })
  expect_same(child$value, c(0, 1))
})
