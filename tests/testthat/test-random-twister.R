test_that("long draws are R's own, from any place in the stream, and leave R's seed", {
  for (skipped in c(0, 1, 311, 623, 624, 625)) {
    for (count in c(100, 624 - skipped %% 624 + 624, 5001)) {
      expect_placed(list(runif(skipped), runif(count), runif(2)), tolerance = 0)
      expect_placed(list(runif(skipped), rnorm(count), rnorm(2)), tolerance = 1e-15)
    }
  }
})

test_that("jumps ahead reach the words that one generator would", {
  expect_placed(sum(runif(3) > 0, runif(1.1e7)[c(TRUE, logical(996))]), tolerance = 1e-15)
  set.seed(4)
  found <- gpu_run(runif(6e6))
  set.seed(4)
  expect_true(identical(found, runif(6e6)))
})

test_that("1e8 draws are R's own", {
  skip_without_gigabytes(4)
  skip_under_sanitizer("it is too long")
  set.seed(5)
  found <- gpu_run(runif(1e8))
  seed <- .Random.seed
  set.seed(5)
  expect_true(identical(found, runif(1e8)))
  expect_identical(seed, .Random.seed)
})

test_that("samplers with a fixed number of uniforms run on the device", {
  p <- seq(0.01, 0.99, length.out = 700)
  expect_placed(runif(1000, -2L, 5), tolerance = 0)
  expect_placed(runif(p, p, 1:7), tolerance = 0)
  expect_placed(rnorm(1000, p, sd = 3))
  expect_placed(rlnorm(1000, 1, 0.5))
  expect_placed(rcauchy(1000, scale = 2))
  expect_placed(rlogis(1000, 1))
  expect_placed(rweibull(1000, 0.7, p))
  expect_placed(rbinom(5000, 1, p))
  expect_placed(rbinom(5000, c(5, 29, 40), p))
  expect_placed(rbinom(5000, 1000, 0.98))
})

test_that("sampling with replacement is R's, for any population", {
  for (members in c(1, 2, 3, 255, 256, 257, 65535, 65536, 65537, 2^31 - 1, 2^31 + 1, 2^40 + 7)) {
    expect_placed(sample.int(members, 3000, replace = TRUE))
  }
  x <- c(a = 1.5, b = -2, c = 7)
  expect_placed(sample(x, 500, TRUE))
  expect_placed(sample(letters, 500, TRUE))
  expect_placed(sample(factor(letters), 500, TRUE))
  expect_placed(sample(runif(300), replace = TRUE))
  expect_placed(sample(runif(300)))
  for (weights in list(c(1, 1), c(0.2, 0, 0.5, 0.2, 0.2), rep(1:4, 50))) {
    expect_placed(sample(length(weights), 3000, TRUE, weights))
  }
})

test_that("too few successes are tried again", {
  set.seed(2)
  seed <- .Random.seed
  expected <- list(sample.int(5, 1000, TRUE), .Random.seed)
  draws <- accepted_draws(seed, 5, 1000, NULL, margin = -0.4)
  expect_same(list(as.integer(as_host(draws) + 1), .Random.seed), expected)
  draws <- accepted_draws(seed, 5, 1000, NULL, margin = 0)
  expect_same(as.integer(as_host(draws) + 1), expected[[1]])
})

test_that("permutations have R's numbers, at each count of bits", {
  for (members in c(500, 512, 513, 32768, 32769, 65536, 65537, 2e5)) {
    profile <- expect_as_plain(list(sample(members), sample.int(members, 500), runif(1)))
    expect_equal(profile$bytes_up, 4 * (members + 500))
  }
  expect_as_plain(list(sample(1e7 + 1, 500), sample(600.5, 500), sample(as.character(1:500))))
  must_fail(expect_as_plain(sample(500, 501)))
  bounds <- c(1:5, 2^(14:17), 2^(14:17) + 1, 2^31 - 1, 1)
  set.seed(1)
  draws <- cpp_twister_subscripts(.Random.seed, bounds, 100)
  one_round <- function() vapply(bounds, sample.int, 0, size = 1, replace = TRUE) - 1
  expected <- list(c(replicate(99, one_round())), .Random.seed, one_round(), .Random.seed)
  expect_same(as.vector(draws), unlist(expected[c(1, 3)]))
  expect_same(unname(attributes(draws)[c("last", "seed")]), expected[c(2, 4)])
})

test_that("every other draw is left to R, under each door", {
  calls <- alist(
    rexp(500), rgamma(500, 2), rpois(500, 3), rbinom(500, 100, 0.5), rt(500, 3), rbeta(500, 1, 2),
    rnorm(500, 0, 0), runif(500, 1, 1), rnorm(500, c(1, NA)), runif(500, 2, 1), rnorm(500, Inf),
    rbinom(500, 1, 0:1), rbinom(500, 1.5, 0.5), runif(500, numeric()), rweibull(500, -1),
    sample(500, prob = 1:500), sample(300, 500, TRUE, 1:300), sample(5.5, 500, TRUE),
    rank(runif(500) > 0.5, ties.method = "random"), max.col(matrix(1, 500, 2)), rnorm(500),
    sample(10, 500, TRUE)
  )
  for (call in calls) {
    eval(bquote(expect_as_plain(.(call))))
    eval(bquote(expect_as_plain(suppressWarnings(.(call)), draws = "R", door = quote(with_gpu))))
  }
  must_fail(expect_as_plain(sample(5, 500, TRUE, c(1, -1, 1, 1, 1))))
  must_fail(expect_as_plain(rweibull(500)))
})

test_that("any RNGkind() gives R's numbers", {
  withr::defer(RNGkind("default", "default", "default"))
  kinds <- list(
    list("L'Ecuyer-CMRG"), list("Knuth-TAOCP-2002"), list("default", "Box-Muller"),
    list("default", "default", "Rounding")
  )
  for (kind in kinds) {
    suppressWarnings(do.call(RNGkind, kind))
    expect_as_plain(list(runif(501), rnorm(501), sample(7, 501, TRUE), rnorm(1)))
  }
})

test_that("a draw with no seed makes one", {
  withr::local_preserve_seed()
  set.seed(1)
  rm(".Random.seed", envir = globalenv())
  expect_gt(gpu_profile(gpu_run(runif(1e5)))$launches, 0)
  expect_length(.Random.seed, 626)
})

test_that("the innermost door's draws hold, and creators keep their class", {
  withr::local_options(gpuvec.min_length = 100)
  seeded <- function(expr) withr::with_seed(1, as_host(expr))
  own <- seeded(runif(200))
  ours <- seeded(gpu_runif(200))
  helper <- function() stats::runif(200)
  expect_same(seeded(with_gpu(helper(), "R")), own)
  expect_same(seeded(with_gpu(with_gpu(runif(200)), "R")), ours)
  expect_same(seeded(with_gpu(gpu_run(helper() + 0 * runif(200)))), own)
  expect_same(seeded(gpu_run(with_gpu(helper()))), ours)
  expect_same(seeded(gpu_run(gpu_run(runif(200), "gpu"))), ours)
  expect_same(seeded(gpu_run(helper(), "mixed")), ours)
  expect_same(seeded(gpu_function(runif, "R")(200)), own)
  saved <- unserialize(serialize(gpu_function(for_workers(helper), "R"), NULL))
  expect_same(seeded(saved()), own)
  expect_true(is_gpu(saved()) && is_gpu(with_gpu(rexp(200), "R")))
  expect_false(is_gpu(gpu_run(runif(200), "gpu")))
  by_option <- gpu_function(helper)
  expect_same(seeded(by_option()), ours)
  withr::local_options(gpuvec.draws = "R")
  expect_same(seeded(by_option()), own)
})

test_that("a bad `draws` names the choices", {
  choices <- 'one of "R", "mixed", "gpu"'
  refuses(gpu_run(1, "r"), choices)
  refuses(with_gpu(1, NULL), choices)
  refuses(gpu_function(sum, c("R", "gpu")), choices)
  refuses(gpu_script(test_path("setup.R"), draws = 1), choices)
  withr::local_options(gpuvec.draws = "fast")
  expect_gpuvec_error(gpu_function(function() runif(1e5))(), "bad_setting", choices)
})
