test_that("table() and factor() count and code on the device", {
  set.seed(80)
  calls <- alist(
    table(g), table(g, h), table(first = g, h > 0), factor(g), as.factor(g),
    factor(g, levels = 2:1), factor(g, 0:1, c("no", "yes"), ordered = TRUE),
    factor(g, exclude = NULL), rle(g), prop.table(matrix(h, 5), 1),
    complete.cases(g, matrix(h, 50, 2))
  )
  for (g in groupings(50)[1:3]) expect_each_plain(calls, g = g, h = small_counts(50))
  others <- alist(
    table(g, exclude = 1), table(g, rep_len(c("NaN", "a"), length(g))), factor(c(g, NaN))
  )
  expect_each_plain(others, g = c(1, 2, NA), on_host = TRUE)
})

test_that("whole numbers in a narrow range have R's levels", {
  withr::local_seed(26)
  wide <- c(-2^30 + 1, 1e5, 2^30 - 1, 2^31)
  near_zero <- list(c(-3, 0, 40), c(TRUE, FALSE, NA), c(2L, NA, 3L), 1:2 / 2)
  for (values in c(near_zero, lapply(wide, `-`, 0:1))) {
    calls <- alist(table(g), tapply(seq_along(g) + 0 * g, g, sum))
    expect_each_plain(calls, g = sample(values, 99, TRUE))
  }
})
