test_that("apply() and its relatives have R's first and second derivatives", {
  expect_cases("batches")
})

test_that("slices and groups are taken all at once", {
  calls <- 0
  counted <- function(p) {
    calls <<- the$tape$count
    p
  }
  x <- matrix(sin(1:3000), 1000)
  g <- rep(1:500, 6)
  losses <- list(
    function(p) sum(apply(x, 1, function(v) log(sum(exp(v * p))))),
    function(p) sum(apply(x * p[1], 1, max)), function(p) sum(tapply(x * p[2], g, var)),
    function(p) sum(ave(x * p[3], g)^2)
  )
  for (f in losses) {
    found <- gpu_gradient(function(p) counted(f(p)) + counted(0))(1:3)
    expect_equal(found, differences_of(f, c(1, 2, 3)), tolerance = 1e-6)
    expect_lt(calls, 50)
  }
})
