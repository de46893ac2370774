test_that("rowsum() is R's", {
  set.seed(79)
  calls <- alist(rowsum(x, g), rowsum(x, g, reorder = FALSE), rowsum(x, g, na.rm = TRUE))
  for (g in groupings(30)[-2]) {
    for (x in list(rnorm(30), labelled(random_matrix(30, 3)), with_gaps(small_counts(30, 2)))) {
      expect_each_plain(calls, x = x, g = g)
    }
  }
  expect_each_plain(calls, x = rep(.Machine$integer.max, 3), g = c(1, 1, 2))
  may_fail(expect_each_plain(alist(rowsum(x, c(1, NA)), rowsum(x, 1:3)), x = 1:2, on_host = TRUE))
})

test_that("a sum of integers that overflows on its way is NA, as in R", {
  most <- .Machine$integer.max
  x <- cbind(c(most, 1L, -5L, 2L, 3L), c(-most, -1L, 5L, most, NA), c(most, -1L, 1L, -most, most))
  calls <- alist(rowsum(x, group), rowsum(x, group, na.rm = TRUE), rowsum(x[, 1], group))
  expect_each_plain(calls, x = x, group = c(1, 1, 1, 2, 2))
})
