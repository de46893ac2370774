test_that("qr() gives R's own compact form", {
  withr::local_seed(21)
  matrices <- list(
    labelled(random_matrix(90, 12)), random_matrix(40), labelled(random_matrix(5, 9)), diag(4),
    random_matrix(1, 3), c(a = 3, b = 4), matrix(c(1L, 0L, 0L, 2L, 3L, 0L), 3), -diag(1, 2, 3)
  )
  for (x in matrices) {
    expect_algebra(function(x) qr(x), x, tolerance = 1e-7)
    for (complete in c(FALSE, TRUE)) {
      expect_algebra(function(x) list(qr.Q(qr(x), complete), qr.R(qr(x), complete)), x)
    }
    expect_single_algebra(function(x) qr.Q(qr(x)) %*% qr.R(qr(x)), x + 0)
  }
})

test_that("the functions of a decomposition give R's answers, whatever its rank", {
  withr::local_seed(22)
  tall <- labelled(random_matrix(30, 4))
  deficient <- cbind(tall[, 1:2], both = tall[, 1] + tall[, 2], tall[, 3:4])
  uses <- list(
    function(x, y) qr.coef(qr(x), y), function(x, y) qr.solve(x, y), function(x, y) solve(qr(x), y),
    function(x, y) qr.qy(qr(x), y), function(x, y) qr.qty(qr(x), y),
    function(x, y) qr.fitted(qr(x), y), function(x, y) qr.fitted(qr(x), y, k = 2),
    function(x, y) qr.resid(qr(x), y) + y
  )
  for (x in list(tall, deficient, t(tall), tall[1:4, ])) {
    for (y in list(setNames(rnorm(nrow(x)), rownames(x)), labelled(random_matrix(nrow(x), 2)))) {
      for (f in uses) may_fail(expect_algebra(f, x, y))
      expect_algebra(function(y, x) qr.coef(qr(x), y), y, x, on_host = NA)
    }
    may_fail(expect_algebra(function(x) qr.solve(x), x))
    may_fail(expect_algebra(function(x) solve(qr(x)), x))
  }
  nearly <- cbind(tall, tall[, 1] + 1e-7 * qr.resid(qr(tall), rnorm(30)) * sd(tall[, 1]))
  expect_match(gpu_profile(qr(as_gpu(nearly)))$fallbacks$reason, "rounding could decide")
})

test_that("R's own functions read a decomposition that is on the device", {
  withr::local_seed(23)
  x <- labelled(random_matrix(20, 3))
  y <- rnorm(20)
  ours <- qr(as_gpu(x))
  uses <- list(
    qr.Q, qr.R, qr.X, function(qr) qr.coef(qr, y), function(qr) qr.resid(qr, y),
    function(qr) solve(qr, y)
  )
  for (f in uses) expect_equal(as_host(f(ours)), f(qr(x)))
})

# NIST's Statistical Reference Datasets: linear regression, Longley. R holds some columns in
# thousands.
test_that("least squares on Longley's data gives NIST's certified values", {
  x <- cbind(1, with(longley, cbind(
    GNP.deflator, round(1000 * GNP), round(10 * Unemployed), round(10 * Armed.Forces),
    round(1000 * Population), Year
  )))
  y <- round(1000 * longley$Employed)
  certified <- c(
    -3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683,
    -1.03322686717359, -0.511041056535807e-01, 1829.15146461355
  )
  profile <- gpu_profile(with_gpu({
    decomposition <- qr(as_gpu(x))
    list(qr.coef(decomposition, y), sqrt(sum(qr.resid(decomposition, y)^2) / 9))
  }))
  expect_lt(max(abs(as_host(profile$value[[1]]) / certified - 1)), 1e-9)
  expect_equal(profile$value[[2]], 304.854073561965, tolerance = 1e-10)
  expect_same(nrow(profile$fallbacks), 0L)
})

test_that("what cuSOLVER lacks goes to the host, and what R refuses is refused", {
  withr::local_seed(24)
  x <- random_matrix(6, 3)
  for (odd in c(NA, Inf)) {
    may_fail(expect_algebra(function(x) qr(x), replace(x, 4, odd)))
    expect_algebra(function(x) qr.coef(qr(x), c(1:5, odd)), x, on_host = TRUE)
  }
  must_fail(expect_algebra(function(x) qr.coef(qr(x), 1:5), x))
  for (other in list(cbind(x, 0), cbind(0, x), 0 * x)) expect_algebra(function(x) qr(x), other)
  for (other in list(x + 1i, x[0, ])) expect_algebra(function(x) qr(x), other, on_host = TRUE)
  expect_algebra(function(x) qr(x, tol = 0.99), x, on_host = TRUE)
  expect_algebra(function(x) qr(1e200 * x)$rank + qr(1e-200 * x)$rank, x)
  expect_algebra(function(x) qr.coef(qr(x, LAPACK = TRUE), 1:6), x, on_host = TRUE)
  expect_algebra(function(x) qr.Q(qr(x), Dvec = 1:3), x, on_host = TRUE)

  damaged <- qr(as_gpu(x))
  damaged$rank <- 7L
  expect_false(is_compact_qr(damaged))
})
