test_that("order() is stable, for several keys in either direction", {
  set.seed(70)
  calls <- alist(
    order(x), order(x, decreasing = TRUE), order(x, na.last = FALSE), order(x, na.last = NA),
    order(y, x), order(y, -x, na.last = NA), order(y, x, decreasing = TRUE, na.last = FALSE),
    order(y, x, decreasing = c(TRUE, FALSE), method = "radix"), order(x[0]),
    order(letters[as_host(y) + 4], x), order(factor(as_host(y)), x)
  )
  for (x in keys_to_rank()) expect_each_plain(calls, x = x, y = with_gaps(small_counts(length(x))))
  may_fail(expect_each_plain(alist(order(x, 1:2), order(x * 1i)), x = c(3, 1, 2), on_host = TRUE))
})
