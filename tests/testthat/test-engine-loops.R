# Every kernel that gpuvec wrote, over several blocks and in both modes. It is short, so that it can
# run under compute-sanitizer's racecheck.
withr::local_seed(1)
values <- as.double(sample(1000, 12000, replace = TRUE))

test_that("each loop agrees with R", {
  in_each_mode(expect_each_plain(x = values, alist(
    x * 2 + 1, replace(x, c(3, 9000), 0), sum(x), sum(x > 500), range(x), which.max(x),
    prod(x / x), sum(x * 1i), cumsum(x), cummax(x), cumsum(x > 500), which(x > 500),
    rowSums(matrix(x, 40)), colSums(matrix(x, 40)), colSums(matrix(x, ncol = 2)),
    apply(matrix(x, 3), 2, max), rowsum(x, x %% 7), tabulate(x), tabulate(7 * x),
    colSums(matrix(c(x, x, x))), replace(x, x > 9, log(x[x > 9])) + sum(x)
  )))
})

test_that("the search of runs agrees with R, from a lane to several blocks for each", {
  long <- c(values, values, values)
  for (size in c(4, 100, 3000, 36000)) {
    expected <- apply(matrix(long, size), 2, which.max)
    in_each_mode(expect_same(as_host(gpu_which_max(as_gpu(long), size)), expected))
  }
})

test_that("several totals in one pass agree with R", {
  withr::local_options(gpuvec.min_length = 100)
  gradient <- gpu_gradient(function(p) sum(p[1] * values + p[2] * values^2 + p[3] * sqrt(values)))
  in_each_mode(expect_equal(gradient(1:3), c(sum(values), sum(values^2), sum(sqrt(values)))))
})

test_that("a short copy is whole", {
  expect_on_device(function(x) list(replace(x, 1, 0), x), values[-1])
})

test_that("the kernels beside the libraries agree with R", {
  m <- matrix(values[1:4900], 70)
  expect_algebra(function(a) chol(a), crossprod(m) + diag(1e6, 70))
  expect_algebra(function(a) a %*% t(a + 1), replace(m, c(3, 700), c(NA, NaN)))
  skip_if_not_installed("Matrix")
  for (density in c(0.02, 0.9)) {
    sparse <- Matrix::rsparsematrix(70, 70, density)
    expect_equal(as_host(as_gpu(sparse) %*% m[, 1:3]), as.matrix(sparse) %*% m[, 1:3])
  }
})

test_that("the merges of clusters agree with R, with more clusters than threads", {
  calls <- alist(hclust(dist(x), "average"))
  expect_objects(calls, list(x = matrix(values[1:2200], 1100)), tolerance = 0, doors = "gpu_run")
})

test_that("the Mersenne Twister's segments join up", {
  draws <- withr::with_seed(3, with_gpu(runif(5e5), "R"))
  expect_same(as_host(draws), withr::with_seed(3, runif(5e5)))
})

test_that("a compiled loop's threads keep their own vectors apart", {
  middles <- gpu_map(function(n) median(sin(seq_len(n))), 1:300)
  expect_equal(as_host(middles), sapply(1:300, function(n) median(sin(seq_len(n)))))
})
