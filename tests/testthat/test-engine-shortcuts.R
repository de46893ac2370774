usual_calls <- alist(
  x[2], x[-1], x[y > 0], x[2, ], x[, 1, drop = FALSE], x[1:2, -1], `[<-`(x, 2, value = 0.5),
  `[<-`(x, , 1, value = y[1]), t(x), drop(x), c(x, y, 1), pmax(x, 0), pmin(x, y), pmax(1, x),
  ifelse(x > 0, y, 2), ifelse(x > 0, x * 2, -y), dnorm(x), dnorm(x, y, 2, log = TRUE),
  pnorm(x, 1, 2, FALSE), plogis(x, log.p = TRUE), dweibull(x, 2), qunif(x, max = 3),
  sweep(x, 2, y), sweep(x, 1, y, "/"), sweep(x, 2, y, `*`), outer(x, y), outer(x, y, "-"), sum(x),
  mean(x), max(x), min(x), any(x > 0), all(x > 0), sd(x), var(x), rowSums(x), colMeans(x),
  apply(x, 1, max), apply(x, 2, "min"), apply(x, 1, sum), apply(x, 1, which.max),
  apply(x, 2, which.min), x %*% y, crossprod(x), crossprod(x, y), tcrossprod(x), tcrossprod(x, y),
  unlist(list(x, y)), as.vector(x), matrix(x, 3), matrix(x, ncol = 3), array(x, c(3, 6))
)

test_that("a shortcut gives what its function's version gives", {
  withr::local_seed(21)
  for (call in usual_calls) {
    f <- gpu_function(as.function(list(x = NULL, y = NULL, call)))
    for (case in 1:8) {
      plain <- list(usual_operand(), usual_operand())
      x <- as_gpu(plain[[1]], if (case == 8) "single")
      attr(x, "unit") <- attr(plain[[1]], "unit")
      y <- if (case %% 2 == 0) as_gpu(plain[[2]]) else plain[[2]]
      observe <- function() observed(f(x, y))
      expected <- without_shortcuts(observe())
      expect_same(snapped_to(observe(), expected, 1e-15), expected, deparse1(c(call, plain)))
    }
  }
})

test_that("each distribution's shortcut takes any choice of arguments as its version does", {
  withr::local_seed(24)
  number <- function() one_of(list(2, 0.3, 3L, -1, NA_real_, runif(3), usual_operand()))
  placed <- function(x) if (runif(1) < 0.4) as_gpu(x) else x
  for (name in distribution_functions()) {
    options <- names(formals(name))[-1]
    is_flag <- options %in% c("log", "log.p", "lower.tail")
    chance <- ifelse(options %in% c("ncp", "scale", "mu"), 0.3, ifelse(is_flag, 0.4, 0.9))
    for (case in 1:12) {
      values <- lapply(is_flag, function(flag) if (flag) runif(1) < 0.5 else number())
      values <- setNames(values, options)[runif(length(options)) < chance]
      values <- c(list(first = one_of(list(0.25, 1:3, c(0, 1, 2), usual_operand()))), values)
      label <- deparse1(c(name, values))
      numbers <- which(!vapply(values, is.logical, NA) | names(values) == "first")
      resident <- numbers[sample.int(length(numbers), 1)]
      values[resident] <- list(as_gpu(values[[resident]], if (case == 12) "single"))
      values[setdiff(numbers, resident)] <- lapply(values[setdiff(numbers, resident)], placed)
      symbols <- setNames(lapply(names(values), as.name), c("", names(values)[-1]))
      f <- gpu_function(as.function(c(values, as.call(c(as.name(name), symbols)))))
      observe <- function() observed(do.call(f, values))
      expected <- without_shortcuts(observe())
      expect_same(snapped_to(observe(), expected, 1e-15), expected, label)
    }
  }
})

test_that("the usual likelihoods run no version, under either door", {
  withr::defer(assignInNamespace("evaluate_distribution", own, "gpuvec"))
  own <- evaluate_distribution
  assignInNamespace("evaluate_distribution", function(...) stop("A version has run."), "gpuvec")
  withr::local_options(gpuvec.min_length = 10)
  y <- rep(0:1, 10)
  p <- seq(0.02, 0.98, length.out = 20)
  calls <- alist(
    dbinom(y, 1, p, log = TRUE), dpois(y, p), dnbinom(y, 2, mu = p), dgamma(p, 2, 3), dt(p, 4),
    pexp(p, 2, lower.tail = FALSE), qchisq(p, 3), dbeta(p, 2, 3), pf(p, 2, 3, log.p = TRUE)
  )
  for (call in calls) {
    f <- gpu_function(as.function(list(y = NULL, p = NULL, call)))
    expect_equal(as_host(f(y, as_gpu(p))), eval(call))
    profile <- gpu_profile(gpu_eval(eval(call("gpu_run", call))))
    expect_equal(profile$value, eval(call))
    expect_gt(profile$launches, 0)
  }
  expect_error(with_gpu(dt(as_gpu(p), 4, ncp = 1)), "A version has run")
})

test_that("the usual calls give R's answers under each door, and run no version", {
  withr::local_seed(22)
  x <- matrix(runif(144), 12)
  y <- runif(12)
  for (call in usual_calls[!vapply(usual_calls, deparse1, "") %in% c("tcrossprod(x, y)")]) {
    expect_each_plain(list(call), x = x, y = y, on_host = NA)
    do.call(expect_as_plain, list(call))
  }
  versions <- 0
  own_version <- records$rowSums$version
  records$rowSums$version <- function(...) versions <<- versions + 1
  withr::defer(records$rowSums$version <- own_version)
  resident <- as_gpu(x)
  with_gpu(list(rowSums(resident), rowSums(resident, na.rm = TRUE)))
  expect_same(versions, 1)
})

test_that("a shortcut heeds the user's own functions, and arguments that are missing", {
  x <- as_gpu(matrix(c(1, 5, 3, 2), 2))
  max <- function(v) -1 + 0 * v[1]
  expect_same(as_host(with_gpu(apply(x, 1, max))), c(-1, -1))
  expect_same(as_host(with_gpu(apply(x, 1, "max"))), c(-1, -1))
  expect_error(gpu_function(function(x, gaps) rowSums(x, gaps))(x), "missing")
  noted <- 0
  with_gpu(ifelse(x > 0, 1, noted <- 1))
  expect_same(noted, 0)
})

test_that("the shortcut of sample() draws its version's numbers", {
  withr::local_options(gpuvec.min_length = 10)
  x <- as_gpu(seq(0.5, 50))
  for (call in alist(sample(x), sample(x, 20), sample(x, 200, TRUE), sample(x, replace = TRUE))) {
    f <- gpu_function(as.function(list(x = NULL, call)))
    observe <- function() withr::with_seed(23, list(as_host(f(x)), runif(1)))
    expect_same(observe(), without_shortcuts(observe()), deparse1(call))
  }
})
