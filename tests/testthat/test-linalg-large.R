# Sizes at which a library's routine fails, or would hold a desktop's display for seconds. Most need
# much of a large GPU.

# Its rows repeat every 32, and its columns are orthogonal, so every result is known exactly.
signs <- function(rows, columns, precision = "double") {
  hadamard <- Reduce(kronecker, rep(list(matrix(c(1, 1, 1, -1), 2)), 5))
  as_gpu(hadamard[, seq_len(columns)], precision)[rep_len(gpu_seq(32), rows), , drop = FALSE]
}

test_that("a matrix too tall for one call of the library has R's decomposition", {
  withr::local_seed(1)
  x <- random_matrix(2^21 + 5, 3)
  y <- random_matrix(nrow(x), 2)
  expect_algebra(function(x, y) {
    fit <- qr(x)
    list(qr.R(fit), fit$qraux, qr.coef(fit, y), qr.resid(fit, y)[1:9, ], qr.Q(fit)[1:9, ])
  }, x, y)
  expect_single_algebra(function(x, y) qr.R(qr(x)), x, y)
  expect_algebra(function(x) qr.R(qr(x))[, 1:9], t(x))
})

test_that("several runs of reflections give R's answers", {
  withr::local_seed(2)
  x <- random_matrix(330, 300)
  for (columns in c(1, 40, 270)) {
    expect_algebra(function(x, y) list(qr.qy(qr(x), y), qr.qty(qr(x), y)), x, x[, 1:columns])
  }
})

test_that("least squares works on 1e8 rows", {
  skip_without_gigabytes(14)
  x <- gpu_eval(signs(1e8, 4))
  y <- gpu_eval(x %*% c(1, -2, 3, 0.5) + signs(1e8, 5)[, 5])
  expect_no_fallback(with_gpu({
    fit <- qr(x)
    expect_equal(c(as_host(qr.coef(fit, y))), c(1, -2, 3, 0.5), tolerance = 1e-10)
    expect_equal(sum(qr.resid(fit, y)^2), 1e8, tolerance = 1e-10)
    expect_equal(mean(qr.fitted(fit, y)^2), 14.25, tolerance = 1e-10)
    expect_equal(as_host(crossprod(qr.Q(fit))), diag(4), tolerance = 1e-10)
  }))
})

test_that("qr() and svd() work on more than 2^31 elements", {
  skip_without_gigabytes(60)
  x <- gpu_eval(signs(1e8, 22))
  expect_equal(c(as_host(with_gpu(qr.solve(x, x %*% 1:22)))), 1:22, tolerance = 1e-10)
  gpu_gc()
  parts <- with_gpu(svd(x))
  expect_equal(as_host(parts$d), rep(1e4, 22), tolerance = 1e-10)
  last <- 1e8 - 31:0
  expect_equal(as_host(tcrossprod(parts$u[last, ], parts$v)) * 1e4, as_host(x[last, ]))
})

test_that("a wide matrix is factored in little more than its own memory", {
  skip_without_gigabytes(16)
  x <- gpu_eval(t(signs(1e8, 4)))
  upper <- qr(x)$qr
  expect_equal(sum(upper[, 1e8 - 31:0]^2), 4 * 32)
})

test_that("products reach past 2^31 elements, and long sums of singles keep their digits", {
  skip_without_gigabytes(30)
  n <- 2^31 - 1
  x <- gpu_eval(gpu_fill(0.5, n, precision = "single"))
  dim(x) <- c(n, 1)
  expect_same(range(x %*% as_gpu(4, "single")), c(2, 2))
  expect_equal(c(as_host(crossprod(x))), n / 4, tolerance = 1e-5)
})

test_that("systems take more than 2^31 elements on the right", {
  skip_without_gigabytes(30)
  sides <- gpu_eval(gpu_fill(3, 2.2e9, precision = "single"))
  dim(sides) <- c(2, 1.1e9)
  a <- as_gpu(matrix(c(2, 1, 1, 2), 2), "single")
  expect_equal(range(solve(a, sides)), c(1, 1), tolerance = 1e-6)
  gpu_gc()
  expect_equal(range(with_gpu(backsolve(a, sides))), c(0.75, 1.5), tolerance = 1e-6)
})

test_that("products and systems of several tiles agree with their parts", {
  skip_without_gigabytes(4)
  n <- 7000
  withr::local_seed(3)
  a <- gpu_eval(`dim<-`(gpu_runif(n * n) - 0.5, c(n, n)))
  v <- gpu_eval(gpu_runif(n))
  agree <- function(x, y) expect_lt(relative_error(x, as_host(y)), 1e-10)
  agree((a %*% t(a)) %*% v, a %*% (t(a) %*% v))
  square <- crossprod(a) + with_gpu(diag(n))
  agree(square %*% v, crossprod(a, a %*% v) + v)
  agree(solve(square, a) %*% v, solve(square, a %*% v))
  root <- chol(square)
  for (transposed in c(FALSE, TRUE)) {
    solved <- function(b) with_gpu(backsolve(root, b, transpose = transposed))
    agree(solved(a) %*% v, solved(a %*% v))
  }
})

test_that("many transforms go in batches, and a length that cuFFT refuses is refused at once", {
  skip_without_gigabytes(45)
  z <- gpu_fill(1, 131 * 1.7e7, precision = "single")
  dim(z) <- c(131, 1.7e7)
  expect_equal(range(Re(with_gpu(mvfft(z))[1, ])), c(131, 131), tolerance = 1e-5)
  error <- expect_gpuvec_error(with_gpu(fft(gpu_fill(1, 2^30 + 3))), "unsupported", "nextn")
  expect_same(error$limit, 2^29)
})

test_that("an order that LAPACK cannot count a workspace for is refused at once", {
  skip_if(on_gpu(), "concerns the CPU back end")
  x <- gpu_fill(1, 3e4^2)
  dim(x) <- c(3e4, 3e4)
  expect_lt(peak_of(expect_gpuvec_error(with_gpu(svd(x)), "unsupported", "23169")), 1e6)
})
