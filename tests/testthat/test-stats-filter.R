test_that("filter() and acf() give R's series", {
  withr::local_seed(7)
  x <- rnorm(500)
  data <- list(
    x = x, gaps = replace(x, c(9, 300), c(NA, NaN)), k = rpois(500, 3), pair = matrix(x, 250)
  )
  expect_objects(data = data, tolerance = 0, alist(
    filter(x, rep(0.2, 5)), filter(gaps, 1:4, sides = 1), filter(k, 1:4 / 3, circular = TRUE),
    filter(x, c(1, -2, 4), sides = 1, circular = TRUE)
  ))
  expect_objects(data = data, tolerance = 1e-13, alist(
    filter(x, 0.9, "recursive"), filter(k, -1, "recursive", init = 3), acf(x, plot = FALSE),
    acf(gaps, 5, "covariance", FALSE, na.pass)
  ))
  expect_objects(data = data, on_device = FALSE, alist(
    filter(x, c(0.5, 0.2), "recursive"), filter(gaps, 0.5, "recursive"), filter(pair, 1:3),
    acf(pair, 3, plot = FALSE), acf(0 * x, 2, plot = FALSE)
  ))
  must_fail(expect_objects(alist(acf(gaps), filter(x, NA)), data, on_device = FALSE))
})
