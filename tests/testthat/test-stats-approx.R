test_that("approx() gives R's values", {
  withr::local_seed(6)
  data <- list(
    x = runif(400), y = c(NA, rnorm(399)), at = c(NA, NaN, Inf, runif(500, -0.1, 1.1)),
    k = sample(150, 400, TRUE)
  )
  expect_objects(data = data, tolerance = 0, alist(
    approx(x, y, at), approx(x, y, x, rule = 2:1), approx(x, y, at, "constant", f = 0.3),
    approx(x, y, at, "constant", f = 1, na.rm = FALSE), approx(x, y, at, yleft = 0, na.rm = FALSE),
    approx(0:1, c(5, 7), at), approx(x, y)
  ))
  expect_objects(
    alist(approx(k, x, at * 100), approx(y, n = 200), approxfun(x, y)(0.5)), data, on_device = FALSE
  )
  must_fail(
    expect_objects(
      alist(approx(x, y, at, "constant", f = 2), approx(x, at)), data, on_device = FALSE
    )
  )
})
