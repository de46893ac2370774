test_that("exact functions give R's bits and types", {
  withr::local_seed(20)
  in_each_mode(for (name in c("abs", "sign", "floor", "ceiling", "trunc", "sqrt", "round")) {
    for (values in c(awkward[1:2], list(spread_of_values(1000)))) {
      expect_like_base(name, values, info = name)
    }
  })
})

test_that("elementary functions agree with R to 1e-14", {
  withr::local_seed(21)
  values <- spread_of_values(1000)
  names <- c(
    "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan",
    "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "sinpi", "cospi", "tanpi"
  )
  in_each_mode(for (name in names) {
    expect_close_to_base(match.fun(name), values, tolerance = 1e-14, info = name)
    single <- as_host(suppressWarnings(gpu_eval(do.call(name, list(as_gpu(0.375, "single"))))))
    expect_equal(single, suppressWarnings(do.call(name, list(0.375))), tolerance = 1e-6)
  })
})

test_that("results that users expect to be whole are whole", {
  in_each_mode({
    expect_like_base(log10, 10^(-250:250))
    expect_like_base(log2, 2^(-1074:1023))
    expect_same(as_host(log2(as_gpu(2^(-100:100), "single"))), as.double(-100:100))
    expect_same(as_host(log10(as_gpu(10^(-30:30), "single"))), as.double(-30:30))
    expect_like_base(Mod, c(3 + 4i, 5 - 12i, 20 + 21i, 119 + 120i) * rep(1:50, each = 4))
    expect_like_base(function(x) c(sinpi(x), cospi(x)), -8:8 / 2)
    expect_like_base(gamma, 1:18)
  })
})

test_that("log() takes a base, by position or by name", {
  withr::local_seed(22)
  pairs <- all_pairs(spread_of_values(20), c(awkward$double, 3, exp(1)))
  in_each_mode(expect_close_to_base(log, pairs[[1]], pairs[[2]], tolerance = 1e-14))
  expect_like_base(function(x) log(x, b = 2), c(a = 8, b = 1))
  expect_like_base(function(x) log(base = 2, x), c(a = 8, b = 1))
  expect_like_base(function(x, b) (function(...) log(...))(base = b, x), c(8, 100), c(2, 10))
  expect_like_base(function(x) round(digits = 1, x), c(1.26, 2))
  expect_like_base(function(x) log(x, c(u = 2, v = 10)), 1)
  must_fail(expect_like_base(function(x) log(x, "a"), 1))
  must_fail(expect_like_base(function(x) log(x, other = 2), 1))
})

test_that("the gamma family agrees with R to 1e-12", {
  withr::local_seed(23)
  values <- c(
    0, -1, 1, 2, 0.5, 172, -200.5, 1e-100, 1e300, Inf, -Inf, NA, NaN,
    runif(1000, 0, 170), runif(500, 0, 3), -0:-40 - runif(41, 0.05, 0.95), exp(runif(500, -30, 30))
  )
  in_each_mode({
    expect_close_to_base(gamma, values, tolerance = 1e-12)
    expect_close_to_base(trigamma, values, tolerance = 1e-12)
    expect_close_to_base(lgamma, values, tolerance = 1e-12, floor = 1)
    expect_close_to_base(digamma, values, tolerance = 1e-12, floor = 1)
  })
})

test_that("round() and signif() give R's bits", {
  withr::local_seed(24)
  ties <- c(0.15, 0.25, 0.35, 1.005, 2.675, 5.015, 1234.5, 150, 250, -0.45) + rep(0:20, each = 10)
  ordinary <- all_pairs(c(ties, rnorm(500) * 10^sample(-5:9, 500, replace = TRUE)), -5:12)
  odd_digits <- c(NA, NaN, Inf, -Inf, 400, -400, 1.6)
  special <- all_pairs(c(0, -0, 1.55, -123.456, Inf, NA, NaN), odd_digits)
  extreme <- all_pairs(c(1.2345e-310, 6.789e-300, 1.2345e300, 1.7976e308), c(2, 3, 302, 312, -298))
  in_each_mode(for (f in c(round, signif)) {
    expect_like_base(f, ordinary[[1]], ordinary[[2]])
    expect_like_base(f, special[[1]], special[[2]])
    expect_close_to_base(f, extreme[[1]], extreme[[2]], tolerance = 1e-14)
    expect_like_base(function(x) f(x), ties / 7)
    expect_like_base(function(x) f(x, digits = 1:2), c(a = 15L, b = NA, c = 125L))
  })
  must_fail(expect_like_base(round, 1.5, numeric()))
})

test_that("%% and %/% follow R", {
  withr::local_seed(25)
  whole <- all_pairs(c(awkward$integer, -7L), c(awkward$integer, -7L))
  reals <- c(0, -0, 1, -1, 5, -7, 0.1, 2.5, -0.3, Inf, -Inf, NA, NaN)
  special <- all_pairs(reals, reals)
  a <- rnorm(3000) * 100
  b <- rnorm(3000)
  in_each_mode(for (f in c(`%%`, `%/%`)) {
    expect_like_base(f, whole[[1]], whole[[2]])
    expect_close_to_base(blurred(f), special[[1]], special[[2]], tolerance = 1e-15, floor = 1)
    expect_like_base(f, round(a * 1e9), round(b * 1000))
    expect_like_base(f, c(-1e-20, -1e-20, 2^70), c(1, 1e20, 2))
    expect_close_to_base(f, a, b, tolerance = 1e-15, floor = 1)
  })
  expect_gpuvec_error(as_gpu(1i) %% 2, "bad_argument", "complex")
})

test_that("the Complex group follows R, for every type", {
  in_each_mode(for (values in awkward) {
    for (f in c(Re, Im, Conj)) expect_like_base(f, values)
    for (f in c(Mod, Arg, abs)) expect_close_to_base(blurred(f), values, tolerance = 1e-14)
  })
})

test_that("a formula of functions is one kernel, and its warning names the function", {
  x <- as_gpu(c(-1, 0.5, 2))
  formula <- function(x) xor(exp(-abs(x)) > 0.2, round(cos(x), 1) %% 2 < log(x^2, 3))
  expect_same(counts_of(formula(x)), c(launches = 1, uploads = 0, downloads = 0))
  expect_same(as_host(formula(x)), formula(c(-1, 0.5, 2)))
  warning <- expect_warning(sum(1 + sqrt(x)), "NaNs produced", class = "gpuvec_warning")
  expect_same(conditionCall(warning), quote(sqrt(x)))
})
