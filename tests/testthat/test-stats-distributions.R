# For each family: its arguments after the first, from `n` draws, and points for them from scores.
spread_out <- function(n, lowest, highest) 10^runif(n, lowest, highest)
located <- function(n, z) list(x = 3 + 2 * z, 3, 2)
families <- list(
  norm = located, logis = located, cauchy = function(n, z) located(n, z^9),
  unif = function(n, z) list(x = z, -5, 6),
  lnorm = function(n, z) list(x = exp(1 + z / 2), 1, 0.5),
  exp = function(n, z) list(x = z^2 * spread_out(n, -9, 0), spread_out(n, -2, 0)),
  weibull = function(n, z) list(x = abs(z), spread_out(n, -1, 0.4), 2),
  gamma = function(n, z) {
    shape <- spread_out(n, -4, 3)
    list(x = abs(shape + sqrt(shape + 1) * z) / 4, shape, scale = 0.25)
  },
  chisq = function(n, z) list(x = z^2, ceiling(spread_out(n, -1, 2))),
  pois = function(n, z) {
    mean <- spread_out(n, -4, 3)
    list(x = round(abs(mean + sqrt(mean + 1) * z)), mean)
  },
  f = function(n, z) list(x = exp(z / 3), spread_out(n, -1, 2), spread_out(n, -1, 2)),
  t = function(n, z) list(x = z * sample(c(1, 1e3, 1e60), n, TRUE), spread_out(n, -2, 6)),
  beta = function(n, z) list(x = plogis(z / 3), spread_out(n, -4, 1.3), spread_out(n, -4, 2)),
  binom = function(n, z) {
    size <- ceiling(spread_out(n, 0, 2.5))
    list(x = round(runif(n) * size), size, plogis(z / 9))
  },
  nbinom = function(n, z) list(x = round(z^2 / 3), spread_out(n, -3, 2), mu = spread_out(n, -1, 2))
)

forms_of <- function(kind) {
  if (kind == "d") {
    return(list(list(), list(log = TRUE)))
  }
  list(list(), list(lower.tail = FALSE), list(log.p = TRUE), list(lower.tail = FALSE, log.p = TRUE))
}

test_that("densities and probabilities are within 1e-12 of R's, far into the tails", {
  set.seed(68)
  n <- 3000
  for (family in names(families)) {
    arguments <- families[[family]](n, rnorm(n) * sample(c(0.01, 1, 3, 9), n, TRUE))
    for (kind in c("d", "p")) {
      for (form in forms_of(kind)) expect_distribution(paste0(kind, family), arguments, form)
    }
  }
})

test_that("the standard normal's tails are within 2e-15 of R's, and end in zero", {
  z <- c(seq(-37.5, 9, length.out = 20001), -2^-(0:60), 2^-(0:60))
  in_each_mode({
    found <- as_host(with_gpu(pnorm(as_gpu(z))))
    expect_lt(max(abs(found / pnorm(z) - 1)), 2e-15)
    ends <- c(0, -0, -39, -39.5, -1e300, -Inf, 39, 1e300, Inf, NA, NaN)
    expect_same(as_host(with_gpu(pnorm(as_gpu(ends)))), pnorm(ends))
    subnormal <- as_host(with_gpu(pnorm(as_gpu(c(-38, -38.4)))))
    expect_lt(max(abs(subnormal - exp(pnorm(c(-38, -38.4), log.p = TRUE)))), 2^-1072)
  })
})

test_that("an argument that its caller lacks is an error, and one with a default there counts", {
  calls <- alist(
    pnorm(x, given), pnorm(x, lower.tail = given), dexp(x, 2, given), fft(x, given),
    mean(x, na.rm = given)
  )
  x <- c(0.5, 2, 3)
  for (call in calls) {
    f <- function(x, given) NULL
    body(f) <- call
    expect_error(gpu_function(f)(as_gpu(x)), "given")
    formals(f)$given <- TRUE
    expect_equal(as_host(gpu_function(f)(as_gpu(x))), f(x))
  }
})

test_that("quantiles are within 1e-12 of R's", {
  set.seed(69)
  p <- c(runif(1000), spread_out(500, -300, 0), 1 - spread_out(500, -15, 0), 0, 1, 0.5, NA, 2)
  for (family in c("norm", "lnorm", "exp", "unif", "logis", "cauchy", "weibull")) {
    arguments <- families[[family]](length(p), p)
    for (form in forms_of("q")) {
      arguments$x <- if (isTRUE(form$log.p)) log(p) else p
      centred <- family %in% c("norm", "unif", "logis", "cauchy")
      expect_distribution(paste0("q", family), arguments, form, if (centred) 1 else 1e-290)
    }
  }
  z <- -spread_out(200, 1, 150)
  round_trip <- with_gpu(qnorm(pnorm(as_gpu(z), log.p = TRUE), log.p = TRUE))
  expect_lt(max(abs(as_host(round_trip) / z - 1)), 1e-14)
})

test_that("qt() is within 1e-12 of R's, and inverts pt() where R's loses digits", {
  set.seed(70)
  p <- c(runif(600), spread_out(200, -12, 0), 1 - spread_out(200, -12, 0))
  df <- spread_out(length(p), 0, 6)
  for (form in forms_of("q")) {
    expect_distribution("qt", list(x = if (isTRUE(form$log.p)) log(p) else p, df), form, 1)
  }
  t <- -spread_out(400, 0, 100)
  df <- spread_out(400, -1, 2)
  round_trip <- with_gpu(qt(pt(as_gpu(t), df, log.p = TRUE), df, log.p = TRUE))
  expect_lt(max(abs(as_host(round_trip) / t - 1)), 1e-12)
})

test_that("the quantiles that have no closed form are R's", {
  set.seed(71)
  p <- c(runif(300), spread_out(50, -8, 0))
  shapes <- list(spread_out(350, -0.5, 3), spread_out(350, -0.5, 3))
  cases <- list(
    qgamma = shapes[1], qchisq = shapes[2], qbeta = shapes, qf = lapply(shapes, `+`, 1),
    qpois = shapes[1], qbinom = list(round(shapes[[1]]), runif(350))
  )
  for (name in names(cases)) {
    for (form in forms_of("q")) {
      arguments <- c(list(x = if (isTRUE(form$log.p)) log(p) else p), cases[[name]])
      expect_distribution(
        name, arguments, form, if (name %in% c("qchisq", "qf", "qgamma")) 10 else 1e-290
      )
    }
  }
})

test_that("those quantiles invert their distribution functions, far into both tails", {
  set.seed(72)
  x <- spread_out(200, -30, 2)
  a <- spread_out(200, -1, 2)
  there_and_back <- gpu_function(function(q, p, x, ...) {
    q(p(x, ..., log.p = TRUE), ..., log.p = TRUE)
  })
  expect_inverse <- function(q, p, x, ..., tolerance = 1e-12) {
    found <- as_host(there_and_back(gpu_function(q), gpu_function(p), as_gpu(x), ...))
    expect_lte(max(abs(found - x) / pmax(x, 1e-290)), tolerance)
  }
  expect_inverse(qgamma, pgamma, x, a)
  expect_inverse(qgamma, pgamma, a + 1 / x, a, lower.tail = FALSE)
  expect_inverse(qbeta, pbeta, x / 200, a, rev(a))
  expect_inverse(qf, pf, x, a, rev(a))
  expect_inverse(qpois, ppois, 0:60 + 0, 17.5, tolerance = 0)
  expect_same(as_host(with_gpu(qbinom(as_gpu(pbinom(0:20, 20, 0.5)), 20, 0.5))), 0:20 + 0)
})

test_that("ends, degenerate parameters and invalid ones give R's values and warnings", {
  points <- c(-Inf, -2, 0, 0.25, 1, 2, 30, Inf, NA, NaN)
  parameters <- c(-2, 0, 0.25, 1, 2, 30, NA)
  for (name in distribution_functions()) {
    is_counted <- grepl("binom|pois", name)
    # R's own pbeta() gives 0 above 1 in some versions, and dnbinom() NaN, at a zero parameter.
    first <- setdiff(parameters, c(if (is_counted) 0.25, if (grepl("pbeta|nbinom", name)) 0))
    grid <- expand.grid(setdiff(points, if (is_counted) 0.25), first, first / (1 + is_counted))
    grid <- unname(as.list(grid[!(is.nan(grid[[1]]) & is.na(grid[[2]] + grid[[3]])), ]))
    if (grepl("^.(chisq|exp|pois|t)$", name)) grid[[3]] <- NULL
    # R's df() gives NaN at infinity for some degrees, and its qf() loses the digits of small
    # values.
    if (name == "df") grid <- lapply(grid, `[`, !grid[[1]] %in% Inf)
    floor <- if (name == "qf") 1 else 1e-290
    for (form in forms_of(substr(name, 1, 1))) expect_distribution(name, grid, form, floor)
  }
  at_ends <- with_gpu(pbeta(as_gpu(c(0, 0, 1, 0)), c(0, 0, 1, 1), c(0, 2, 0, 0)))
  expect_same(as_host(at_ends), c(0.5, 1, 1, 0))
  expect_warning(found <- as_host(with_gpu(dpois(as_gpu(0.5), 1))), "non-integer x")
  expect_same(found, 0)
})

test_that("large parameters give the values that 60 digits do", {
  # From mpmath. R 4.2 is off by more than 1e-12 in the first four.
  x <- function(value) as_gpu(value)
  found <- with_gpu(c(
    pbeta(x(0.71299269013903943), 3555.4206427655213, 20.742032945939695, log.p = TRUE),
    dbeta(x(0.99999999998183431), 9535.4939815828566, 2.681969293474467),
    dgamma(x(21421523.57834265), 8371.148632324459, scale = 2539.4690081965537),
    choose(x(7.4469856902810639e-05), 90),
    dbeta(x(0.25000001), 1e12, 3e12)
  ))
  expected <- c(
    -1107.4565769366228, 2.6566720888624571e-8, 1.3328872871532608e-6, -8.2713040867566182e-7,
    1840670.9848534938
  )
  expect_lt(max(abs(as_host(found) / expected - 1)), 1e-13)

  # One rounding of the point moves these by up to sqrt(size) roundings for each standard deviation.
  z <- c(-9, -3, -1e-4, 0, 0.5, 3.9, 4.1)
  for (size in 10^c(3.5, 6, 9.5, 14)) {
    f <- function(z) {
      counts <- round(size / 2 + z * sqrt(size) / 2)
      near <- size + z * sqrt(size)
      c(pgamma(near, size), pbinom(counts, round(size), 0.5), ppois(counts, size / 2))
    }
    expect_lt(max(abs(as_host(gpu_function(f)(x(z))) / f(z) - 1)), 1e-12 + 1e-14 * sqrt(size))
  }
})

test_that("arguments recycle, keep attributes, and are never ignored", {
  calls <- alist(
    pnorm(x), pnorm(x, lower.tail = FALSE), dnorm(1, x), dnorm(sd = 2, x = x), pnorm(1:12, x),
    dgamma(x, 2, 3), dgamma(x, scale = 2, shape = 1:2), dnbinom(2, x, 0.5),
    pnbinom(2, x, prob = 0.1),
    dnorm(x[0]), dnorm(numeric(), x), dbinom(x > 2, 1, 0.3), pt(x, Inf), dnbinom(1:2, Inf, mu = x)
  )
  expect_each_plain(calls, x = labelled(matrix(1:6, 2)))
  others <- alist(
    pchisq(x, 2, ncp = 1), dt(x, 3, 1), dgamma(x, 2, 2, 0.5), dgamma(x, 2, 2, 2), dgamma(x),
    dnorm(x, "a"), dnorm(x, log = 1), dnbinom(x, 1, 0.5, 2), qchisq(x / 9, 2, ncp = 1)
  )
  may_fail(expect_each_plain(others, x = c(1, 2), on_host = TRUE))
})

test_that("Black-Scholes is one kernel", {
  price <- function(spot, strike, years, rate = 0.02, volatility = 0.3) {
    d1 <- (log(spot / strike) + (rate + volatility^2 / 2) * years) / (volatility * sqrt(years))
    d2 <- d1 - volatility * sqrt(years)
    spot * pnorm(d1) - strike * exp(-rate * years) * pnorm(d2)
  }
  plain <- list(runif(1e4, 5, 30), runif(1e4, 1, 100), runif(1e4, 0.25, 10))
  resident <- lapply(plain, as_gpu)
  profile <- unheard(gpu_profile(do.call(gpu_function(price), resident)))
  expect_same(profile$launches, 1)
  expect_equal(as_host(profile$value), do.call(price, plain), tolerance = 1e-13)
  # Hull, "Options, futures, and other derivatives", the example of a six-month call.
  expect_same(round(as_host(gpu_function(price)(as_gpu(42), 40, 0.5, 0.1, 0.2)), 2), 4.76)
})

test_that("tiny shapes keep the digits of the small tail", {
  shapes <- 10^-c(3, 4.99, 5.01, 8, 12, 16, 20, 100, 280)
  upper <- list(lower.tail = FALSE)
  for (x in c(1e-9, 0.25, 0.9)) {
    expect_distribution("pgamma", list(x, shapes), upper)
    expect_distribution("pgamma", list(x, shapes), list(log.p = TRUE))
    expect_distribution("pchisq", list(x, shapes), upper)
    expect_distribution("pnbinom", list(3, shapes, x), upper)
    for (other in c(0.3, 2, 40)) {
      expect_distribution("pbeta", list(x, shapes, other), upper)
      expect_distribution("pbeta", list(x, other, shapes), list())
    }
  }
})

test_that("beta probabilities near the mean of large shapes are R's", {
  withr::local_seed(70)
  a <- spread_out(2000, 2.6, 5)
  b <- spread_out(2000, 2.6, 7)
  x <- (a + c(0, 3, -3, runif(1997, -3.2, 3.2)) * sqrt(a / (a + b) * b)) / (a + b)
  found <- as_host(with_gpu(c(pbeta(as_gpu(x), a, b), pbeta(as_gpu(x), a, b, lower.tail = FALSE))))
  expect_lt(max(abs(found / c(pbeta(x, a, b), pbeta(x, a, b, lower.tail = FALSE)) - 1)), 1e-11)
  # Binomial terms, summed with no incomplete beta function.
  counts <- 2400:2600
  summed <- cumsum(dbinom(0:2600, 1e4, 0.25))[counts + 1]
  expect_equal(as_host(with_gpu(pbinom(as_gpu(counts), 1e4, 0.25))), summed, tolerance = 1e-13)
  expect_same(as_host(with_gpu(pbeta(as_gpu(c(0.3, 0.5, 0.6)), 1.5e308, 1.5e308))), c(0, 0.5, 1))
})
