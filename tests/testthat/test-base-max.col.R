test_that("max.col() is R's, and draws only among ties", {
  set.seed(63)
  calls <- alist(max.col(m, "first"), max.col(m, ties.method = "last"))
  for (m in list(with_gaps(small_counts(40, 5), 0.05), random_matrix(3, 300), matrix(1:3))) {
    expect_each_plain(calls, m = m)
  }
  m <- random_matrix(50, 4)
  seed <- .Random.seed
  expect_each_plain(alist(max.col(m)), m = m)
  expect_same(.Random.seed, seed)
  tied <- as_gpu(matrix(c(1, 0, 1 - 1e-7, 1), 30000, 4, byrow = TRUE))
  counts <- tabulate(as_host(with_gpu(max.col(tied))), 4)
  expect_same(counts[2], 0L)
  expect_gt(chisq.test(counts[-2])$p.value, 1e-4)
})
