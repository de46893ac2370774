test_that("a gradient is shaped, named and placed like its argument", {
  f <- function(scale, p, ..., power = 2) scale * sum(unlist(p)^power, ...)
  gradient <- gpu_gradient(f, "p")
  expect_same(formals(gradient), formals(f))
  p <- list(a = c(u = 1, v = 2), b = list(matrix(1:4, 2, dimnames = list(c("r", "s"), NULL))))
  expect_equal(gradient(3, p), rapply(p, function(x) 6 * x, how = "list"))
  expect_equal(gradient(1, c(1, NA), na.rm = TRUE, power = 3), c(3, 0))
  expect_equal(gpu_gradient(f)(1, 1:3), 14)
  resident <- gradient(1, as_gpu(p$b[[1]]))
  expect_s3_class(resident, "gpu_array")
  expect_equal(as_host(resident), 2 * p$b[[1]])
  expect_same(gradient(1, as.double(1:2e5)), 2 * 1:2e5)
  expect_equal(gpu_gradient(function(p) 5)(c(a = 1)), c(a = 0))
  expect_equal(gpu_gradient(gpu_gradient(sin))(1), -sin(1))
  expect_same(dimnames(gpu_hessian(f, 2)(1, p[1])), rep(list(c("a.u", "a.v")), 2))
})

test_that("fn and gr share one evaluation at a point", {
  calls <- 0
  objective <- gpu_objective(function(p, by) {
    calls <<- calls + 1
    sum(by * p^2)
  })
  expect_equal(c(objective$fn(1:2, 3), objective$gr(1:2, 3), calls), c(15, 6, 12, 1))
  expect_equal(c(objective$gr(2:3, 3), objective$fn(2:3, 3), calls), c(12, 18, 39, 2))
  expect_equal(c(objective$fn(1:2, 3), objective$gr(1:2, 4), calls), c(15, 8, 16, 4))
})

test_that("optim() reaches the coefficients and standard errors of glm(), glm.nb() and nls()", {
  withr::local_options(gpuvec.min_length = 20)
  expect_fit <- function(f, start, fit, variances = function(h) diag(solve(h))) {
    objective <- gpu_objective(f)
    control <- list(reltol = 1e-15, maxit = 1000)
    found <- optim(start, objective$fn, objective$gr, method = "BFGS", control = control)$par
    own <- seq_along(coef(fit))
    expect_equal(found[own], unname(coef(fit)), tolerance = 1e-5)
    errors <- sqrt(variances(objective$he(found))[own])
    expect_equal(errors, unname(sqrt(diag(vcov(fit)))), tolerance = 1e-5)
  }
  x <- model.matrix(~ spontaneous + induced, infert)
  expect_fit(
    function(b) -sum(dbinom(infert$case, 1, plogis(x %*% b), log = TRUE)), numeric(3),
    glm(case ~ spontaneous + induced, binomial, infert, epsilon = 1e-12)
  )

  # These two report expected information. With a mean for each group, that is the observed one.
  fit <- nls(weight ~ exp(b[group]), PlantGrowth, list(b = c(1, 1, 1)))
  expect_fit(
    function(b) with(PlantGrowth, sum((weight - exp(b[group]))^2)), c(1, 1, 1), fit,
    function(h) 2 * sigma(fit)^2 * diag(solve(h))
  )
  skip_if_not_installed("MASS")
  z <- model.matrix(~Age, MASS::quine)
  expect_fit(
    function(p) -sum(dnbinom(MASS::quine$Days, exp(p[5]), mu = exp(z %*% p[1:4]), log = TRUE)),
    c(3, 0, 0, 0, 0), MASS::glm.nb(Days ~ Age, MASS::quine)
  )
})

test_that("a saved gradient holds no upload, and works", {
  f <- function(p, x) sum(exp(p * x))
  environment(f) <- globalenv()
  objective <- gpu_objective(f)
  x <- sin(1:2e5)
  expected <- objective$gr(0.5, x)
  saved <- serialize(lapply(objective, utils::removeSource), NULL)
  expect_lt(length(saved), 1e5)
  expect_equal(unserialize(saved)$gr(0.5, x), expected)
})

test_that("a gradient works under the other doors", {
  f <- function(p) sum((p * x)^2)
  x <- gpu_run(seq(0, 1, length.out = 2e5) + 1)
  expected <- 4 * sum(x^2)
  expect_equal(gpu_run(gpu_gradient(f)(2)), expected)
  expect_equal(with_gpu(gpu_gradient(f)(2)), expected)
  expect_equal(gpu_gradient(gpu_function(f))(2), expected)
})
