test_that("gpu_replicate() and gpu_map() give arrays in R's shapes", {
  same <- function(found, expected) {
    expect_true(is_gpu(found))
    expect_equal(as_host(found), expected)
  }
  seeded <- function(expr) withr::with_seed(2, expr)
  same(seeded(gpu_replicate(9, mean(rnorm(4)), "R")), seeded(replicate(9, mean(rnorm(4)))))
  same(
    seeded(gpu_replicate(9, c(a = runif(1), b = 2), "R")),
    seeded(replicate(9, c(a = runif(1), b = 2)))
  )
  same(gpu_replicate(3, diag(2)), replicate(3, diag(2)))
  same(gpu_map(function(a, b) a %/% b, c(p = 7L, q = 9L), b = 2L), c(p = 3L, q = 4L))
  same(gpu_map("rep", as_gpu(c(1, 2)), MoreArgs = list(times = 2)), cbind(c(1, 1), 2))
  same(gpu_map(sqrt, numeric()), logical())
  expect_identical(gpu_map(seq_len, 1:2), list(1L, 1:2))
  expect_warning(same(gpu_map(`+`, 1:3, 1:2), c(2, 4, 4)), "not a multiple")

  parts <- gpu_map(function(i) list(twice = 2 * i, both = c(i, 0L)), 1:3)
  expect_identical(as_host(parts), list(twice = c(2, 4, 6), both = rbind(1:3, 0L)))
  expect_warning(parts <- gpu_map(function(i) list(root = sqrt(i), i = i), c(4, -1)), "NaNs")
  expect_identical(as_host(parts), list(root = c(2, NaN), i = c(4, -1)))
})

test_that("a loop is one launch, and a new value of a scalar compiles nothing", {
  power <- function(n, shift) gpu_replicate(500, mean(rnorm(n, shift)) > qnorm(0.95) / sqrt(n))
  power(10, 0)
  profile <- gpu_profile(power(25, 0.3))
  expect_identical(c(profile$launches, profile$compiles, profile$downloads), c(1, 0, 0))
})

test_that("gpuvec's draws depend on the seed and the iteration alone", {
  walk <- function(n) {
    withr::with_seed(3, as_host(gpu_replicate(n, {
      x <- 0
      while (abs(x) < 3) x <- x + sample(c(-1, 1), 1) * runif(1)
      x
    })))
  }
  expect_identical(walk(5000)[1:7], walk(7))
  expect_snapshot(walk(4))
})

test_that("gpuvec's samplers have their distributions", {
  set.seed(4)
  draws <- as_host(gpu_replicate(4000, list(
    unif = runif(2, 1, 3), norm = rnorm(3, 1, 2), lnorm = rlnorm(1), exp = rexp(1, 3),
    cauchy = rcauchy(1), logis = rlogis(1), weibull = rweibull(1, 2), gamma = rgamma(1, 0.5, 2),
    beta = rbeta(1, 2, 3), chisq = rchisq(1, 3), t = rt(1, 4), f = rf(1, 3, 5), pois = rpois(1, 40),
    binom = rbinom(1, 9, 0.3), coin = rbinom(1, 1, 0.3), geom = rgeom(1, 0.3),
    nbinom = rnbinom(1, 2, 0.4), mu = rnbinom(1, 2, mu = 3), order = sample(4),
    weighted = sample(3, 2, prob = c(0.2, 0.3, 0.5))
  )))
  laws <- list(
    unif = c(1, 3), norm = c(1, 2), lnorm = NULL, exp = 3, cauchy = NULL, logis = NULL, weibull = 2,
    gamma = c(0.5, 2), beta = 2:3, chisq = 3, t = 4, f = c(3, 5)
  )
  for (name in names(laws)) {
    expect_gt(
      do.call(ks.test, c(list(c(draws[[name]]), paste0("p", name)), laws[[name]]))$p.value, 1e-3
    )
  }
  means <- c(pois = 40, binom = 2.7, coin = 0.3, geom = 7 / 3, nbinom = 3, mu = 3)
  for (name in names(means)) expect_gt(t.test(draws[[name]], mu = means[[name]])$p.value, 1e-3)
  expect_gt(chisq.test(table(colSums(draws$order * 5^(0:3))))$p.value, 1e-3)
  expect_gt(chisq.test(table(draws$weighted[1, ]), p = c(0.2, 0.3, 0.5))$p.value, 1e-3)
  expect_false(any(draws$weighted[1, ] == draws$weighted[2, ]))
  expect_lt(
    max(abs(cor(cbind(t(draws$norm), t(draws$unif), draws$gamma, draws$beta)) - diag(7))), 0.06
  )
})

test_that("an iteration that fails is run by R, on the draws that the device had", {
  draw <- function() stats::rnorm(2)[2] + sample(c(0, 1), 1)
  values <- withr::with_seed(5, as_host(gpu_replicate(500, draw())))
  set.seed(5)
  error <- expect_error(gpu_replicate(500, if ((x <- draw()) > 2.5) stop(round(x, 8)) else x))
  expect_equal(as.double(conditionMessage(error)), values[values > 2.5][1], tolerance = 1e-7)
})

test_that("R raises the first 50 warnings, and the kernel goes on", {
  warned <- 0
  roots <- withCallingHandlers(gpu_map(sqrt, -200:200), warning = function(warning) {
    warned <<- warned + 1
    invokeRestart("muffleWarning")
  })
  expect_identical(warned, 50)
  expect_identical(as_host(roots), suppressWarnings(sqrt(-200:200)))
})

test_that("a refusal quotes the expression, and draws nothing", {
  set.seed(6)
  seed <- .Random.seed
  again <- function(n) if (n > 0) again(n - 1) else 0
  for (code in alist(
    print(runif(1)), again(3), x <<- 1, nchar(runif(1)), not_there + 1, median(runif(2e6))
  )) {
    expect_snapshot(cat(conditionMessage(expect_error(
      eval(call("gpu_replicate", 5, code)), class = "gpuvec_not_compiled"
    ))))
  }
  expect_error(
    gpu_replicate(1000, if (runif(1) < 0.01) runif(1) else 0, "R"), 'draws = "gpu"',
    class = "gpuvec_not_compiled"
  )
  expect_identical(.Random.seed, seed)
})

test_that("bad arguments are named", {
  expect_error(gpu_replicate(-1, 1), "`n` must be", class = "gpuvec_bad_argument")
  expect_error(gpu_replicate(2), "`expr` is missing", class = "gpuvec_bad_argument")
  expect_error(gpu_replicate(2, 1, "cuda"), '"gpu"', class = "gpuvec_bad_argument")
  expect_error(gpu_map(3, 1), "`f` must be", class = "gpuvec_bad_argument")
  expect_error(gpu_map(sqrt, list(1)), "`...` must be", class = "gpuvec_bad_argument")
  expect_error(gpu_map(sqrt), "a vector to map over", class = "gpuvec_bad_argument")
})

test_that("a body that is too long is refused", {
  doubled <- function(x) x + 1
  for (k in 1:20) {
    doubled <- eval(bquote(function(x) .(k) + inner(x) + inner(x)), list2env(list(inner = doubled)))
  }
  expect_error(gpu_map(doubled, 1:2), "too long", class = "gpuvec_not_compiled")
})

test_that("iterations that outlast a launch go on in the next, with the same result", {
  run <- function() {
    withr::with_seed(7, as_host(gpu_map(function(n) {
      kept <- numeric(3)
      for (a in 1:n) for (b in 1:50) kept[b %% 3 + 1] <- kept[b %% 3 + 1] / 2 + rnorm(1)
      kept
    }, 1:150)))
  }
  whole <- run()
  cpp_limit_launches(2e4)
  withr::defer(cpp_limit_launches(0))
  expect_identical(run(), whole)
})

test_that("an endless loop can be interrupted, and does not hide an earlier error", {
  spin <- function(i) {
    if (i == 0) stop("zero")
    while (i > 0) i <- i + 1
    i
  }
  expect_error(gpu_map(spin, c(-1, 0, 1, 2)), "zero")
  expect_error({
    setTimeLimit(elapsed = 2, transient = TRUE)
    gpu_map(spin, 1:100)
  }, "time limit")
  setTimeLimit()
  expect_identical(as_host(gpu_map(spin, -1)), -1)
})
