test_that("tapply() is R's for any grouping", {
  set.seed(77)
  calls <- alist(
    tapply(x, g, sum), tapply(x, g, mean), tapply(x, g, length), tapply(x, g, "max"),
    tapply(x, g, var), tapply(x, g, median, na.rm = TRUE), tapply(x, g, range),
    tapply(x, g, quantile, 0.25, na.rm = TRUE), tapply(x, list(one = g, two = x > 1), prod),
    tapply(x, list(g, h), sum, default = 0), tapply(x, g, function(v) sum(v^2) / length(v) - v[1]),
    tapply(x, g, sum, simplify = FALSE), tapply(x > 0, g, any)
  )
  for (g in groupings(60)) {
    for (x in list(rnorm(60), with_gaps(small_counts(60), 0.03))) {
      expect_each_plain(calls, x = x, g = g, h = rep(1:2, 30))
    }
  }
  others <- alist(
    tapply(x, g, cumsum), tapply(x, g, toString), tapply(x, g), tapply(x, 1:2, sum),
    tapply(x, c(1, NaN, 1), sum), tapply(x, c(0.3, 0.1 + 0.2, 1), sum)
  )
  may_fail(expect_each_plain(others, x = c(1, 5, 2), g = c(1, 2, 1), on_host = TRUE))
})

test_that("a group's total owes nothing to the others", {
  x <- c(rep(1e300, 5000), Inf, NA, rep(0.125, 70000))
  g <- rep(1:4, c(5000, 1, 1, 70000))
  calls <- alist(tapply(x, g, sum)[-1], rowsum(x, g)[-1, ], tapply(x, g, max))
  in_each_mode(expect_each_plain(calls, x = x, g = g, tolerance = 0))
})

test_that("ave() is R's", {
  set.seed(78)
  calls <- alist(
    ave(x), ave(x, g), ave(x, g, FUN = cumsum), ave(x, g, FUN = seq_along), ave(x, g, FUN = rank),
    ave(x, g, x > 0, FUN = length), ave(x, g, FUN = function(v) v - median(v)),
    ave(x, g, FUN = rev), ave(x, g, FUN = sort)
  )
  for (g in groupings(40)) {
    for (x in list(stats::setNames(rnorm(40), 1:40), small_counts(40))) {
      expect_each_plain(calls, x = x, g = g)
    }
  }
  expect_each_plain(alist(ave(x, c(1, 1, 2), FUN = function(v) nchar(v))), x = 9:11, on_host = TRUE)
})
