test_that("table() and factor() count and code on the device", {
  set.seed(80)
  calls <- alist(
    table(g), table(g, h), table(first = g, h > 0), factor(g), as.factor(g),
    factor(g, levels = 2:1), factor(g, 0:1, c("no", "yes"), ordered = TRUE),
    factor(g, exclude = NULL), rle(g), prop.table(matrix(h, 5), 1),
    complete.cases(g, matrix(h, 50, 2))
  )
  for (g in groupings(50)[1:3]) expect_each_plain(calls, g = g, h = small_counts(50))
  others <- alist(table(g, useNA = "always"), factor(c(g, NaN)))
  expect_each_plain(others, g = c(1, 2, NA), on_host = TRUE)
})
