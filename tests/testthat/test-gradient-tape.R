withr::local_options(gpuvec.min_length = 1000)
z <- 2 * sin(1:20001)

counts_of <- function(gradient, p) {
  gradient(p)
  profile <- unheard(gpu_profile(gradient(p))) # nolint: object_usage_linter. It is a helper.
  c(profile$launches, profile$waits)
}

test_that("the single numbers that enter long arrays share one pass", {
  mixture <- function(p) {
    share <- plogis(p[1])
    -sum(log(share * dnorm(z, p[2], exp(p[4])) + (1 - share) * dnorm(z, p[3], exp(p[5]))))
  }
  p <- c(0.2, -0.5, 2, 0.1, 0.3)
  expect_equal(counts_of(gpu_gradient(mixture), p), c(2, 2))
  in_each_mode(expect_equal(gpu_gradient(mixture)(p), differences_of(mixture, p), tolerance = 1e-7))
})

test_that("each of many totals has the bits of sum()", {
  for (count in c(1, 2, 8, 9, 70)) {
    series <- gpu_gradient(function(p) {
      y <- 0
      for (k in seq_along(p)) y <- y + p[k] * sin(k * z)
      sum(y)
    })
    expected <- vapply(seq_len(count), function(k) sum(sin(k * as_gpu(z))), 0)
    in_each_mode(expect_same(series(numeric(count)), expected))
  }
})

test_that("totals of unlike lengths, and those that are not finite, keep their own values", {
  short <- z[1:3000]
  huge <- c(1e308, 1e308, -1e308, short)
  f <- function(p) {
    sum(p[1] * z) + sum(p[2] * short) + sum(p[3] * huge) + sum(p[4] * abs(huge)) +
      sum(p[5] * huge^0)
  }
  expect_equal(gpu_gradient(f)(numeric(5)), c(sum(z), sum(short), 1e308, Inf, 3003))
})

test_that("a total that later steps need comes before them", {
  f <- function(p) {
    y <- z
    for (k in 1:12) y <- sin(y * p[1] + mean(y) * p[2]) + z / max(y)
    sum(y^3)
  }
  expect_equal(gpu_gradient(f)(c(0.7, 2)), differences_of(f, c(0.7, 2)), tolerance = 1e-6)
})

test_that("picked elements add up without changing what another step holds", {
  f <- function(p) {
    q <- p + 0
    r <- p * 1
    picked <- q[1] * q[1] + r[c(2, 2, 3.9)]
    sum(picked * (q + r)^2)
  }
  expect_equal(gpu_gradient(f)(c(1, 2, 3)), differences_of(f, c(1, 2, 3)))
  expect_same(gpu_gradient(f)(1:3), without_shortcuts(gpu_gradient(f)(1:3)))
})

test_that("the picks of a long parameter are added in one step", {
  launches_for <- function(count) {
    f <- function(p) sum(sapply(seq_len(count), function(k) p[k %% 7 + 1]^2))
    expect_equal(gpu_gradient(f)(z)[1:7], differences_of(f, z[1:7]))
    counts_of(gpu_gradient(f), z)[1]
  }
  expect_lte(launches_for(200) - launches_for(100), 100)
})

test_that("the sweep's values survive frequent collections", {
  skip_if(nzchar(Sys.getenv("GPUVEC_TEST_SANITIZER")))
  f <- function(p) sum(log(dnorm(z, p[1], exp(p[2]))) * cbind(p[1])[1]) - sum(p[c(1, 2, 2)]^2)
  gradient <- gpu_gradient(f)
  expected <- gradient(c(0.5, 0.25))
  gctorture2(40)
  found <- tryCatch(gradient(c(0.5, 0.25)), finally = gctorture2(0))
  expect_same(found, expected)
})

test_that("the tape and its sweep are right under gctorture()", {
  child <- in_new_r(env = c(R_ENABLE_JIT = "0"), {
    options(gpuvec.min_length = 50)
    x <- sin(1:100)
    gradient <- gpu_gradient(function(p) -sum(dnorm(x, p[1] * x, p[[2]], log = TRUE)) + sum(p^2))
    gradient(c(1, 1)) # It loads the code, which would take minutes under torture.
    gctorture2(5)
    found <- gradient(c(0, 2))
    gctorture(FALSE)
    found
  })
  squares <- sum(sin(1:100)^2)
  expect_equal(child$value, c(-squares / 4, 100 / 2 - squares / 8 + 4))
})
