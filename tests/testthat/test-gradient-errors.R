test_that("a call with no derivative, or a way out for the parameter, is an error that names it", {
  calls <- alist(
    besselJ(p, 1), gpuvec::as_host(p), as.character(p),
    sprintf("%f", p), svd(p), fft(p), seq_len(p[1]),
    p[1]:5, dbinom(1, p, 0.5), pgamma(1, p), dt(1, 3, ncp = p), (1:3)[p], rnorm(2, p), diag(p[1]),
    identical(p, 1), approx(1:2, p), deparse(p), structure(p, class = "a"), Sys.Date() + p, p * 1i,
    chol(diag(p), TRUE),
    data.frame(p), rep(1, p[1]), paste(p), unique(p), toeplitz(p, 1:2)
  )
  for (code in calls) {
    plain <- eval(bquote(function(p) sum(p) + length(.(code))))
    hidden <- eval(bquote(function(p) sum(p) + tryCatch(length(.(code)), error = function(e) -1)))
    for (f in list(plain, hidden)) {
      # R's `:` and seq_len() first warn of a traced value's length.
      error <- expect_error(
        suppressWarnings(gpu_gradient(f)(c(1, 2))),
        class = "gpuvec_not_differentiable"
      )
      expect_match(conditionMessage(error), deparse1(code), fixed = TRUE)
    }
  }
})

test_that("a traced value that is kept cannot be used later", {
  kept <- 0
  gradient <- gpu_gradient(function(p) kept <<- kept + p^2)
  expect_equal(gradient(3), 6)
  expect_error(gradient(3), "another call", class = "gpuvec_not_differentiable")
  expect_error(kept * 2, class = "gpuvec_not_differentiable")
})

test_that("the function's own errors, and its handlers, are its own", {
  expect_error(gpu_gradient(function(p) stop("mine"))(1), "^mine$", class = "simpleError")
  expect_error(gpu_gradient(function(p) p %*% 1:3)(1:2), "non-conformable", class = "simpleError")
  guarded <- gpu_gradient(function(p) tryCatch(chol(matrix(p))[1], error = function(e) 1e10))
  expect_equal(c(guarded(4), guarded(-4)), c(0.25, 0))
})

test_that("bad arguments and results are clear errors", {
  messages <- vapply(FUN.VALUE = "", FUN = function(code) {
    conditionMessage(expect_error(eval(code), class = "gpuvec_bad_argument"))
  }, alist(
    gpu_gradient(), gpu_gradient(3), gpu_gradient(sin, 2), gpu_hessian(sin, "y"),
    gpu_gradient(sin)(), gpu_gradient(sin)("a"), gpu_gradient(function(p) 1)(list(1, TRUE)),
    gpu_gradient(sin)(1:2), gpu_gradient(function(p) list(p))(1), gpu_gradient(function(p) NULL)(1)
  ))
  expect_snapshot(writeLines(messages))
})
