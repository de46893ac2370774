test_that("cut() and split() are R's", {
  set.seed(85)
  calls <- alist(
    cut(x, 3), cut(x, c(4, 0, -3)), cut(x, c(-3, 0, 6), include.lowest = TRUE), cut(x, 4, FALSE),
    cut(x, c(-3, 0, 6), c("low", "high"), TRUE, FALSE, ordered_result = TRUE), cut(x, c(1, 1)),
    cut(x, c(-Inf, 1 / 3, Inf), right = FALSE, dig.lab = 5), cut(x, 1)
  )
  may_fail(expect_each_plain(calls, x = with_gaps(small_counts(90))))
  may_fail(expect_each_plain(calls[-c(1, 4)], x = c(a = -Inf, b = 0, c = NaN, d = 6, e = Inf)))
  expect_each_plain(alist(cut(x, 2), split(x, 1:2)), x = c(1, 1), on_host = TRUE)
  for (g in groupings(3e4)) {
    expect_each_plain(alist(split(x, g), split(x, g, drop = TRUE)), x = rnorm(3e4), g = g)
  }
})
