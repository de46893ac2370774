test_that("diff() follows R, and is one kernel", {
  withr::local_seed(52)
  for (case in seq_len(120)) {
    x <- random_array()
    may_fail(expect_on_device(
      diff, x, one_of(c(1, 1, 2, 0)), one_of(c(1, 1, 2)), tidy = blur_missing
    ))
  }
  x <- as_gpu(runif(1000))
  expect_same(counts_of(sum(abs(diff(x, differences = 2))))[["launches"]], 1)
})
