test_that("identical() and is.element() do not mind where an array lies", {
  calls <- alist(
    identical(x, y), identical(x, x), identical(x, as_host(x)), identical(x, x + 0),
    identical(x, unname(x)), identical(x, x[-1]), is.element(x, y)
  )
  expect_each_plain(calls, x = c(a = 0, b = NA, c = 2), y = c(a = -0, b = NaN, c = 2))
  expect_each_plain(calls, x = c(1L, NA, 1L), y = c(1L, NA, 1L))
  expect_each_plain(alist(identical(x, "1"), identical(x, -x, FALSE)), x = 0, on_host = TRUE)
})
