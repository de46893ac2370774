grid <- matrix(1.1 + sin((1:120)^2), 12)
misfit <- function(shape, x) -sum(dgamma(x, shape, log = TRUE))

# A parabola's vertex magnifies the last digits of its heights.
expect_solutions <- function(bodies) {
  for (body in bodies) {
    code <- bquote(lapply(1:12, function(i) .(body)))
    eval.parent(bquote(expect_compiled(.(code), count = 12, tolerance = 1e-8)))
  }
}

test_that("optimize() takes R's steps", {
  expect_solutions(alist(
    optimize(misfit, c(0.1, 10), x = grid[i, ]),
    c(
      optimize(function(x) sin(i * x) - x / 9, lower = 0, upper = 7, maximum = TRUE)$maximum,
      optimize(function(x) abs(x - i / 7), c(3, -1), tol = 1e-9)$minimum,
      optimise(function(x) x * i, c(1, 2))$minimum, optimize(function(x) -x^i, c(0, 1))$minimum,
      optimize(function(x) floor(i * abs(x)), c(-2, 3))$minimum
    )
  ))
  expect_compiled(count = 6, sapply(1:12, function(i) optimize(sqrt, c(i - 5, 9))$minimum))
})

test_that("uniroot() takes R's steps", {
  expect_solutions(alist(c(
    uniroot(function(x, a) x^3 - a, c(0, 5), a = i)$root,
    uniroot(function(x) pnorm(x) - i / 13, lower = -9, upper = 9, tol = 1e-10)$root,
    uniroot(function(x) sign(x - i / 5), c(0, 3))$root, uniroot(function(x) i - x, c(0, 16))$f.root,
    uniroot(function(x) (x - i)^5, c(-3, 14))$root, uniroot(cos, c(0, 2 + i / 9))$root
  )))
  must_fail(expect_compiled(sapply(1:12, function(i) uniroot(function(x) x - i, c(0, 7.5))$root)))
})
