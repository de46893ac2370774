# Lengths that no 32-bit index can hold. These need most of a large GPU.

test_that("scans, masks and assignments reach past 2^32 elements", {
  skip_without_gigabytes(45)
  n <- 2^32 + 4099
  index <- gpu_seq(n)
  expect_same(as_host(index[index %% 2^30 == 7]), 0:4 * 2^30 + 7)
  counts <- cumsum(index %% 4 == 0)
  places <- c(2^28, 2^28 + 4, 2^32 + 3, n)
  expect_same(as_host(counts[places]), as.integer(places %/% 4))
  counts[c(n, 2^32 + 1)] <- c(-1L, -2L)
  expect_same(gpu_which_min(counts), 2^32 + 1)
  gpu_free(counts)
  expect_same(median(index), (n + 1) / 2)
  expect_same(sum(c(index, -rev(index), 1)[-1]), 0)
})

test_that("sort() reaches past 2^32 elements", {
  skip_without_gigabytes(60)
  n <- 2^32 + 8
  sorted <- sort(as_gpu(as.integer(gpu_seq(n) %% 8)))
  expect_same(as_host(sorted[c(n / 8, n / 8 + 1, n - n / 8, n)]), c(0L, 1L, 6L, 7L))
  gpu_free(sorted)
})
