seeded <- function(draws) withr::with_seed(50, as_host(draws))

test_that("the inverted distributions are R's quantiles of the uniform draws", {
  u <- seeded(gpu_runif(2e4))
  close <- function(x, expected) expect_lt(max(abs(seeded(x) / expected - 1)), 1e-14)
  in_each_mode({
    close(gpu_rexp(2e4, 3), qexp(u, 3, lower.tail = FALSE))
    close(gpu_rweibull(2e4, 2, 3), qweibull(u, 2, 3, lower.tail = FALSE))
    close(gpu_rlogis(2e4, 30, 2), qlogis(u, 30, 2))
    expect_same(seeded(gpu_rgeom(2e4, 0.01)), as.integer(qgeom(u, 0.01, lower.tail = FALSE)))
    expect_same(seeded(gpu_rpois(2e4, c(0.2, 29.9))), as.integer(qpois(u, c(0.2, 29.9))))
    expect_same(seeded(gpu_rbinom(2e4, c(3, 59), 0.5)), as.integer(qbinom(u, c(3, 59), 0.5)))
  })
})

test_that("normals are Box and Muller's, to the last digits", {
  u <- matrix(seeded(gpu_runif(2e4)), 2)
  angle <- (u[2, ] - 0.5) * pi / 2
  expected <- rbind(abs(sin(angle)), cos(angle)) * rep(sqrt(-2 * log(u[1, ])), each = 2)
  in_each_mode({
    z <- seeded(gpu_rnorm(2e4))
    expect_lt(max(abs(apply(matrix(abs(z), 2), 2, sort) / expected - 1)), 4e-15)
    expect_lt(max(abs(seeded(gpu_rnorm(2e4, precision = "single")) - z)), 1e-4)
    expect_same(seeded(gpu_rnorm(2e4, 1:2, 3)), 1:2 + 3 * z)
  })
})

test_that("rejection accepts just the counts that R's probabilities do", {
  key <- withr::with_seed(50, floor(runif(2) * 2^32))
  for (mean in c(30.2, 400, 1e7 + 0.7)) {
    expected <- transformed_rejection(2e4, key, mean, 0, function(k) dpois(k, mean))
    in_each_mode(expect_same(seeded(gpu_rpois(2e4, mean)), as.integer(expected)))
  }
  for (size in c(61, 1e6)) {
    expected <- transformed_rejection(2e4, key, size / 2, 0.5, function(k) dbinom(k, size, 0.5))
    in_each_mode(expect_same(seeded(gpu_rbinom(2e4, size, 0.5)), as.integer(expected)))
  }
})

test_that("an element depends on the key and its position alone", {
  for_each_distribution(function(name, parameters) {
    all <- seeded(gpu_draws(name, 4099, parameters))
    expect_same(seeded(gpu_draws(name, 77, parameters)), all[1:77], name)
    expect_same(seeded(gpu_draws(name, 1e15, parameters)[c(4098, 77)]), all[c(4098, 77)], name)
    x <- gpu_draws(name, 4099, parameters)
    expect_same(sum(x - x != 0), 0L, name)
    far <- as_host(gpu_draws(name, 2^40, parameters)[c(1:50, 2^32 + 1:50, 2^33 + 1:50)])
    expect_same(anyDuplicated(split(far, rep(1:3, each = 50))), 0L, name)
  })
})

test_that("a simulation is one kernel, and takes no memory", {
  for_each_distribution(function(name, parameters) {
    simulate <- function() sum(gpu_draws(name, 1e5, parameters) > 1)
    expect_same(counts_of(simulate()), c(launches = 1, uploads = 0, downloads = 0), name)
  })
  expect_same(peak_of(mean(gpu_rpois(1e5, gpu_rgamma(1e5, 2)) > gpu_rnorm(1e5))), 0)
})

test_that("parameters recycle, on the host or the device", {
  for_each_distribution(function(name, parameters) {
    last <- length(parameters)
    with_last <- function(value) seeded(gpu_draws(name, 9, replace(parameters, last, list(value))))
    values <- parameters[[last]] * c(1, 0.5)
    expected <- with_last(values[1])
    expected[c(2, 4, 6, 8)] <- with_last(values[2])[c(2, 4, 6, 8)]
    expect_same(with_last(values), expected, name)
    expect_same(with_last(ts(values)), expected, name)
    expect_same(with_last(as_gpu(matrix(values, 2, 7))), expected, name)
  })
})

# For each column: missing, the one value that it holds, or varying.
kinds_of_columns <- function(values, rows) {
  apply(matrix(values, rows), 2, function(x) {
    if (anyNA(x)) toString(unique(is.na(x))) else if (all(x == x[1])) format(x[1]) else "varies"
  })
}

test_that("every edge of every parameter gives what R gives", {
  withr::local_seed(51)
  edges <- c(NA, NaN, -Inf, -1, 0, 0.5, 1, 3, Inf)
  for_each_distribution(function(name, parameters) {
    grid <- expand.grid(lapply(parameters, function(value) edges))
    if (name == "beta" && !is.null(grid$ncp)) {
      # R divides one chi-squared by a sum of two, which can be 0 / 0.
      grid <- grid[!(grid$shape1 %in% 0 & grid$shape2 %in% 0), ]
    }
    columns <- lapply(grid, rep, each = 60)
    n <- 60 * nrow(grid)
    expected <- suppressWarnings(do.call(paste0("r", name), c(n, columns)))
    in_each_mode({
      found <- outcome(gpu_draws(name, n, columns))
      wrong <- which(kinds_of_columns(found$value, 60) != kinds_of_columns(expected, 60))
      expect_same(do.call(paste, grid[wrong, , drop = FALSE]), character(), name)
      expect_same(typeof(found$value), typeof(expected), name)
      expect_same(found$warnings, "NAs produced", name)
    })
  })
})

test_that("missing, empty and invalid parameters give R's NA and R's warning", {
  for_each_distribution(function(name, parameters) {
    # With `ncp`, rt() divides by an empty `df`, and returns nothing.
    for (value in c(NA, if (name != "t" || is.null(parameters$ncp)) list(numeric()))) {
      for (n in c(0, 2)) {
        arguments <- c(n, replace(parameters, 1, list(value)))
        expect_made_alike(paste0("gpu_r", name), paste0("r", name), arguments)
      }
    }
    expect_same(outcome(gpu_draws(name, 100, parameters))$warnings, character(), name)
  })
  warning <- expect_warning(as_host(gpu_rnorm(2, sd = -1)), class = "gpuvec_warning")
  expect_same(conditionCall(warning), quote(gpu_rnorm(2, sd = -1)))
})

test_that("extreme parameters end, with draws in the support", {
  withr::local_seed(52)
  extremes <- c(5e-324, 1e-300, 1e-17, 1 - 2^-53, 2^53, 1e31, 1e39, 1e300, .Machine$double.xmax)
  pairs <- lapply(all_pairs(extremes, extremes), rep, 50)
  n <- length(pairs[[1]])
  in_each_mode({
    expect_true(all(gpu_rgamma(n, pairs[[1]], scale = pairs[[2]]) >= 0))
    expect_true(all(abs(gpu_rbeta(n, pairs[[1]], pairs[[2]]) - 0.5) <= 0.5))
    expect_false(anyNA(gpu_rt(n, extremes)) || anyNA(gpu_rweibull(n, pairs[[1]], pairs[[2]])))
    near <- function(x, mean) all(abs(x - mean) <= 7 * sqrt(mean) + 8 + 1e-15 * mean)
    expect_true(near(gpu_rpois(n, extremes), extremes))
    size <- ceiling(pairs[[1]])
    prob <- pmin(pairs[[2]], 0.3 + (pairs[[2]] < 1))
    expect_true(near(gpu_rbinom(n, size, prob), size * prob))
  })
  expect_lt(abs(mean(gpu_rbeta(1e4, 5e-324, 1.5e-323)) - 0.25), 0.02)
  expect_lt(abs(sd(as_host(gpu_rpois(1e4, 1e30))) / 1e15 - 1), 0.04)
})

test_that("counts are integers, unless their parameters could overflow them", {
  expect_type(gpu_rpois(1, 2e9), "integer")
  expect_type(gpu_rbinom(1, .Machine$integer.max, 1), "integer")
  expect_type(gpu_rbinom(1, 1e12, 1e-6), "integer")
  expect_type(gpu_rgeom(1, 1e-7), "integer")
  expect_type(gpu_rnbinom(1, 1e6, 0.01), "integer")
  expect_type(gpu_rpois(1, 3, precision = "single"), "integer")
  for (x in list(
    gpu_rpois(2, c(1, 3e9)), gpu_rpois(2, as_gpu(1.5e9) * 2), gpu_rbinom(2, 2^31, 1),
    gpu_rbinom(2, 1e12, as_gpu(c(0.1, 0.2))), gpu_rgeom(2, 1e-9), gpu_rnbinom(2, 1e9, 0.1),
    gpu_rpois(2, as_gpu(c(1, 3e9)), precision = "double")
  )) {
    expect_type(x, "double")
    expect_false(anyNA(x))
  }
  expect_same(
    outcome(gpu_rpois(2, as_gpu(c(0, 3e9)))), list(value = c(0L, NA), warnings = "NAs produced")
  )
})

test_that("the arguments are those of stats, and then gpuvec's", {
  for (name in unique(names(ordinary_parameters))) {
    expect_same(
      as.list(formals(paste0("gpu_r", name))),
      c(formals(paste0("r", name)), formals(function(..., precision = NULL, generator = NULL) NULL))
    )
  }
  expect_warning(both <- seeded(gpu_rgamma(3, 2, rate = 4, scale = 0.25)), "not both")
  expect_same(both, seeded(gpu_rgamma(3, 2, 4)))
  expect_same(gpu_precision(gpu_rbeta(1, 1, 1, precision = "single")), "single")
})

test_that("each function names what it refuses, and draws no key for it", {
  withr::local_seed(53)
  before <- .Random.seed
  for_each_distribution(function(name, parameters) {
    expect_gpuvec_error(gpu_draws(name, -1, parameters), "bad_argument", "`n` .* 0 to 2\\^52")
    expect_gpuvec_error(gpu_draws(name, 1, parameters, other = 1), "bad_argument", "other = 1")
    for (argument in names(parameters)) {
      wrong <- replace(parameters, argument, list(1i))
      expect_gpuvec_error(gpu_draws(name, 1, wrong), "bad_argument", paste0("`", argument, "`"))
    }
  })
  expect_gpuvec_error(gpu_rgamma(1), "bad_argument", "`shape` is missing")
  expect_gpuvec_error(gpu_rnbinom(1, 2), "bad_argument", "`prob` is missing")
  expect_gpuvec_error(gpu_rgamma(1, 1, rate = 2, scale = 2), "bad_argument", "not both")
  expect_gpuvec_error(gpu_rnbinom(1, 2, 0.5, 3), "bad_argument", "both specified")
  expect_gpuvec_error(gpu_rnorm(1, gpu_free(as_gpu(1:2))), "bad_argument", "`mean`")
  expect_same(.Random.seed, before)
})

test_that("1e10 normals reduce in no memory, and reach the far tails", {
  skip_without_gpu()
  withr::local_seed(54)
  expect_same(peak_of(beyond <- sum(abs(gpu_rnorm(1e10)) > 5.5)), 0)
  expect_gt(poisson.test(beyond, r = 2e10 * pnorm(-5.5))$p.value, least_p)
  beyond <- sum(abs(gpu_rnorm(1e10, precision = "single")) > 5.9)
  expect_gt(poisson.test(beyond, r = 2e10 * pnorm(-5.9))$p.value, least_p)
})
