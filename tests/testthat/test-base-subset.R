test_that("subset() stays on the device", {
  expect_on_device(function(x) subset(x, x > 1), c(a = 2.5, b = -1, c = NA, d = 7))
  m <- matrix(c(1, NA, 2, 3, 3, 4, 0.5, 0.5, 1), 3)
  expect_on_device(function(x) list(subset(x, x[, 1] < 3), subset(x, select = -2)), m)
  must_fail(expect_on_device(function(x) subset(x, 1), m))
  x <- 1:500 / 7
  expect_placed(subset(x * 2, x > 3))
  wide <- matrix(x, 250, dimnames = list(NULL, c("a", "b")))
  expect_as_plain(subset(wide * 2, wide[, 1] > 3, select = b))
})
