test_that("which() and the first extremes are R's", {
  set.seed(72)
  calls <- alist(
    which(x > 0), which(is.na(x)), which(x > Inf), which(x > 0, arr.ind = TRUE), which.max(x),
    which(x > 0, TRUE, useNames = FALSE), which.min(x), which.max(x[0])
  )
  for (x in c(keys_to_rank(), list(unclass(Titanic), small_counts(3, 4)))) {
    expect_each_plain(calls, x = x)
  }
  may_fail(expect_each_plain(alist(which(x)), x = 1:2, on_host = TRUE))
})
