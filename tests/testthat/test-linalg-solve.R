test_that("solve() gives R's solutions, shapes and names", {
  withr::local_seed(11)
  for (order in c(1, 2, 70)) {
    for (complex in c(FALSE, TRUE)) {
      a <- labelled(random_matrix(order, order, complex))
      sides <- list(
        setNames(rnorm(order), rownames(a)), labelled(random_matrix(order, 3)), seq_len(order),
        labelled(random_matrix(order, 1, TRUE)), replace(rnorm(order), 1, NaN)
      )
      expect_algebra(function(a) solve(a), a)
      expect_algebra(function(a) solve(unname(t(a))), a)
      for (b in sides) {
        expect_algebra(function(a, b) solve(a, b), a, b, tidy = blurred(identity))
        expect_algebra(function(b, a) solve(a, b), b, a, tidy = blurred(identity))
      }
      expect_single_algebra(function(a, b) solve(a, b), a + order * diag(order), sides[[2]])
    }
  }
  expect_algebra(function(a) solve(a), c(x = 4L))
  expect_algebra(function(a) solve(a), matrix(c(TRUE, FALSE, TRUE, TRUE), 2))
  expect_same(as_host(solve(as_gpu(diag(c(2, 4))), 1:2)), c(0.5, 0.5))
})

test_that("solve() refuses what R refuses, in R's words", {
  solve_for <- function(a, b) solve(a, b)
  must_fail(expect_algebra(function(a) solve(a), matrix(1:6, 2)))
  must_fail(expect_algebra(solve_for, diag(2), 1:3))
  must_fail(expect_algebra(solve_for, cbind(diag(12)[, -12], 0), 1:12))
  must_fail(expect_algebra(solve_for, matrix(0i, 2, 2), 1:2))
  must_fail(expect_algebra(solve_for, diag(c(1, 1e-20)), 1:2))
  expect_algebra(function(a) solve(a, tol = 0), diag(c(1, 1e-20)))
  must_fail(expect_algebra(function(a) solve(a, tol = 0.5), diag(c(1, 10))))
  for (odd in c(NA, NaN, Inf)) {
    may_fail(expect_algebra(solve_for, matrix(c(odd, 1, 2, 3), 2), 1:2, on_host = TRUE))
  }
  must_fail(expect_algebra(function(a) solve(a), matrix(0, 0, 0), on_host = TRUE))
  expect_algebra(solve_for, diag(2), c("a", "b"), on_host = TRUE)

  expect_gpuvec_error(solve(as_gpu(hilbert(14))), "singular", "computationally singular")
  expect_gpuvec_error(solve(as_gpu(hilbert(14) + 0i)), "singular", "computationally singular")
  expect_gpuvec_error(solve(as_gpu(hilbert(8), "single")), "singular", "singular")
  expect_gpuvec_error(solve(as_gpu(matrix(0, 2, 2))), "singular", "exactly singular")
  expect_gpuvec_error(solve(as_gpu(diag(2)), 1:3), "non_conformable")
  refuses(solve(as_gpu(diag(2)), tol = "a"), "`tol`")
  expect_algebra(function(a) solve(a), hilbert(10), tolerance = 1e-2)
})

test_that("the estimate of the condition number is LAPACK's, at any scale", {
  withr::local_seed(12)
  estimate <- function(a) tryCatch(solve(as_gpu(a), tol = 2), error = identity)$condition
  for (a in c(lapply(c(1, 2, 3, 9, 40, 150), random_matrix), list(hilbert(6)))) {
    for (scale in c(1, 1e-280, 1e280)) expect_equal(estimate(scale * a) / rcond(a), 1)
    z <- a + 1i * random_matrix(nrow(a))
    expect_equal(estimate(z) / rcond(z), 1)
  }
})

test_that("backsolve() and forwardsolve() read the triangle and the corner that R reads", {
  withr::local_seed(14)
  r <- labelled(random_matrix(40, 45) + 9 * diag(1, 40, 45))
  for (x in list(rnorm(41), labelled(random_matrix(40, 3)))) {
    for (upper in c(TRUE, FALSE)) {
      for (turn in c(TRUE, FALSE)) {
        for (k in c(1, 17, 40)) {
          expect_algebra(function(r, x) backsolve(r, x, k, upper, turn), r, x)
          expect_algebra(function(r, x) forwardsolve(t(r), x, k, upper, turn), r, x)
        }
      }
    }
    expect_algebra(function(r, x) list(backsolve(r, x), forwardsolve(r, x)), r[, 1:40], x)
    may_fail(expect_algebra(function(r, x) backsolve(r, x), r, x))
    expect_single_algebra(function(r, x) backsolve(r, x, 40), r, x)
  }
  must_fail(expect_algebra(function(r) backsolve(r, 1:12), diag(c(rep(1, 10), 0, 0))))
  expect_algebra(function(r) backsolve(r, 1:3, k = 2), diag(c(1, 1, 0)))
})

test_that("a factorisation leaves its operands as they were, and moves no array", {
  withr::local_seed(16)
  plain <- positive_definite(30)
  a <- as_gpu(plain)
  profile <- gpu_profile(with_gpu(list(
    solve(a, a), chol2inv(chol(a)), det(a), backsolve(a, a), qr.solve(a, a), svd(a), eigen(a)
  )))
  expect_same(c(profile$uploads, profile$downloads), c(0, 0))
  expect_same(as_host(a), plain)
})
