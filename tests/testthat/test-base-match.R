test_that("match() and %in% tell NA from NaN, and find the first", {
  set.seed(73)
  calls <- alist(
    match(x, table), x %in% table, match(x, table, nomatch = 0), match(table, x),
    match(x, table[0]), match(x[0], table), match(x, NA), match(x, table[!is.na(table)])
  )
  for (x in keys_to_rank()) {
    for (type in c("double", "integer")) {
      expect_each_plain(calls, x = x, table = awkward_vector(15, type))
    }
  }
  expect_each_plain(alist(match(x, "2"), match(x, 2:1, 0, 1)), x = 1:2, on_host = TRUE)
})

test_that("findInterval() is R's under every flag", {
  x <- c(-Inf, -1:8 / 2, Inf, NA, NaN)
  flags <- expand.grid(rep(list(c(FALSE, TRUE)), 3))
  for (vec in list(c(0, 1, 1, 3), c(1, 1), c(-Inf, 2, Inf), 0:3)) {
    for (k in seq_len(nrow(flags))) {
      f <- function(x, vec) findInterval(x, vec, flags[k, 1], flags[k, 2], flags[k, 3])
      expect_plain_code(f, x, vec)
    }
  }
  expect_each_plain(alist(findInterval(x, 1)), x = x)
  may_fail(expect_each_plain(
    alist(findInterval(x, 2:1), findInterval(x, c(1, NA))), x = x, on_host = TRUE
  ))
})

test_that("tabulate() is R's", {
  calls <- alist(tabulate(x), tabulate(x, 3), tabulate(x, nbins = 12), tabulate(x[0]), tabulate(-x))
  for (x in list(with_gaps(small_counts(3000)), c(1.9, 2.1, 5))) expect_each_plain(calls, x = x)
})
