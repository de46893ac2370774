test_that("short draws are R's own, and long ones are the device's", {
  draws <- alist(
    runif(n, 1, 2), rnorm(n, sd = 2), rexp(n), rlnorm(n), rgamma(n, 2, scale = 3), rbeta(n, 1, 2),
    rchisq(n, 3), rt(n, 4), rweibull(n, 2), rcauchy(n), rlogis(n), rpois(n, 3), rbinom(n, 9, 0.5),
    rgeom(n, 0.2), rnbinom(n, 2, mu = 3), sample(n), sample(c(2.5, 7), n, replace = TRUE)
  )
  seeded <- function(call, n) withr::with_seed(64, eval(call))
  for (call in draws) {
    masked <- call("with_gpu", call)
    expect_same(seeded(masked, 10), seeded(call, 10), deparse1(call))
    call[[1]] <- as.name(paste0("gpu_", call[[1]]))
    expect_same(as_host(seeded(masked, 1e5)), as_host(seeded(call, 1e5)), deparse1(call))
  }
  short <- function(x) withr::with_seed(1, list(sample(x, 3), rnorm(2, x), sample(5, 2, prob = x)))
  expect_plain_code(short, c(1.5, 2, 3, 4, 5))
  weights <- as_gpu(as.double(seq_len(1e5) == 77))
  profile <- gpu_profile(with_gpu(sample.int(1e5, 1, prob = weights)))
  expect_same(list(as_host(profile$value), profile$bytes_down < 100), list(77L, TRUE))
})
