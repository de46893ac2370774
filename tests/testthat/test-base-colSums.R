margin_calls <- alist(
  rowSums(x), colSums(x), rowMeans(x), colMeans(x), rowSums(x, na.rm = TRUE), colMeans(x, TRUE),
  colSums(x, TRUE), rowMeans(x, na.rm = TRUE)
)

test_that("row and column totals are R's for every type, with names and missing values", {
  set.seed(60)
  arrays <- list(
    labelled(with_gaps(random_matrix(7, 5))), with_gaps(small_counts(4, 9)), small_counts(3, 3) > 0,
    random_matrix(4, 3, complex = TRUE), matrix(c(Inf, 1, -Inf, 2, NaN, Inf, NA, NA, NA), 3),
    matrix(0, 0, 3), matrix(0, 3, 0), matrix(1:4, 1), unclass(Titanic), small_counts(2, 3, 4)
  )
  for (x in arrays) expect_each_plain(margin_calls, x = x)
  deeper <- alist(rowSums(x, dims = 2), colSums(x, dims = 2), colMeans(x, dims = 3))
  expect_each_plain(deeper, x = unclass(Titanic))
  may_fail(expect_each_plain(alist(rowSums(x), colSums(t(x), dims = 2)), x = 1:3, on_host = TRUE))
  expect_single_algebra(function(x) rowMeans(x) + colSums(x), random_matrix(40))
})

test_that("tall, wide and square matrices give exact totals", {
  set.seed(61)
  shapes <- list(
    c(100003, 3), c(3, 100003), c(517, 519), c(2, 70000), c(70000, 1), c(1, 70000), c(8, 9000),
    c(33, 4097), c(4097, 33), c(512, 600), c(513, 130), c(255, 255)
  )
  for (shape in shapes) {
    x <- small_counts(shape) / 4
    f <- function(x) list(rowSums(x), colSums(x), apply(x, 1, max), apply(x, 2, min))
    expected <- f(x)
    in_each_mode(expect_same(as_host(gpu_function(f)(as_gpu(x))), expected, toString(shape)))
  }
})

test_that("totals lose nothing to cancellation, even in parts", {
  column <- c(1e17, rep(1, 99998), -1e17)
  x <- as_gpu(cbind(column, rev(column), deparse.level = 0))
  expect_same(as_host(with_gpu(c(colSums(x), rowSums(t(x))))), rep(99998, 4))
})

test_that("totals fuse with what feeds them", {
  x <- gpu_eval(as_gpu(random_matrix(2e5, 10)))
  expect_same(counts_of(with_gpu(rowSums(exp(x) * x))), c(launches = 1, uploads = 0, downloads = 0))
  expect_same(counts_of(with_gpu(colMeans(exp(x) * x)), "launches"), c(launches = 3))
  expect_lt(peak_of(with_gpu(colSums(matrix(runif(2e7), ncol = 4)^2))), 5e6)
  expect_warning(with_gpu(rowSums(sqrt(x))), "NaNs produced")
})

test_that("totals that are too long for one slice are made in steps, and can be stopped", {
  x <- gpu_seq(3e7) %% 7
  dim(x) <- c(3, 1e7)
  expect_same(as_host(with_gpu(rowSums(x))), vapply(1:3, function(k) sum(x[k, ]), 0))
  child <- in_new_r({
    endless <- gpu_runif(1e13)
    dim(endless) <- c(1e9, 1e4)
    setTimeLimit(elapsed = 1, transient = TRUE)
    tryCatch(with_gpu(colSums(endless)), error = conditionMessage)
  })
  expect_match(child$value, "time limit")
})

test_that("complex numbers with one part missing or infinite are totalled as this R does", {
  z <- matrix(complex(real = c(NA, 1, Inf, 0, 2, 1), imaginary = c(1, NaN, 2, 1, 0, Inf)), 3)
  calls <- alist(colSums(z), colMeans(z), colSums(z, TRUE), colMeans(z, TRUE), rowMeans(z, TRUE))
  expect_each_plain(calls, z = z)
})
