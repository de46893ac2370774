# Whether each box of 2^-a by 2^-b holds as many points as its volume asks.
fills_boxes <- function(x, y, a, b) {
  all(tabulate(floor(x * 2^a) * 2^b + floor(y * 2^b) + 1, 2^(a + b)) == length(x) / 2^(a + b))
}

test_that("the first points are Joe and Kuo's", {
  skip_without_curand()
  published <- rbind(
    c(0, 0, 0), c(8, 8, 8), c(12, 4, 4), c(4, 12, 12), c(6, 6, 10), c(14, 14, 2), c(10, 2, 14),
    c(2, 10, 6), c(3, 5, 15), c(11, 13, 7)
  ) / 16
  expect_same(as_host(gpu_sobol(10, 3)), published + 2^-54)
  expect_same(as_host(gpu_sobol(3, 2, skip = 7)), published[8:10, 1:2] + 2^-54)
  expect_same(as_host(gpu_sobol(0, 3, TRUE)), matrix(0, 0, 3))
})

test_that("the first coordinate is the Gray code reflected, however far one skips", {
  skip_without_curand()
  reflected <- function(i) sum(xor(i %/% 2^(0:51) %% 2, i %/% 2^(1:52) %% 2) / 2^(1:52)) + 2^-54
  for (skip in c(0, 1001, 2^32 - 100, 2^52 - 301)) {
    expect_same(as_host(gpu_sobol(301, 2, skip = skip))[, 1], vapply(skip + 0:300, reflected, 0))
  }
})

test_that("plain and scrambled points fill every box evenly", {
  skip_without_curand()
  withr::local_seed(70)
  for (scramble in c(FALSE, TRUE)) {
    in_each_mode({
      points <- as_host(gpu_sobol(2^15, 2, scramble))
      for (a in 0:15) expect_true(fills_boxes(points[, 1], points[, 2], a, 15 - a))
      wide <- as_host(gpu_sobol(16, 20000, scramble, skip = 32))
      expect_true(all(apply(wide, 2, fills_boxes, 0, 4, 0)) && all(wide > 0 & wide < 1))
    })
  }
  expect_false(fills_boxes(runif(16), 0, 4, 0))
})

test_that("scrambling makes each point uniform, and follows the seed", {
  skip_without_curand()
  points <- withr::with_seed(71, as_host(gpu_sobol(2, 20000, TRUE)))
  expect_gt(ks.test(points[1, ], "punif")$p.value, least_p)
  expect_gt(ks.test((points[1, ] * 2^20) %% 1, "punif")$p.value, least_p)
  # A digital shift would leave the two points the same but for their first digit.
  expect_gt(independence_of(points[1, ] %% 0.5, points[2, ] %% 0.5), least_p)
  expect_same(withr::with_seed(71, as_host(gpu_sobol(1, 9, TRUE, 1)))[1, ], points[2, 1:9])
  expect_false(any(withr::with_seed(72, as_host(gpu_sobol(2, 9, TRUE))) == points[, 1:9]))
})

test_that("scrambled points integrate with no bias, far better than random ones", {
  skip_without_curand()
  withr::local_seed(73)
  errors <- replicate(30, {
    points <- gpu_sobol(2^12, 2, TRUE)
    mean(exp(points[, 1] + points[, 2])) - (exp(1) - 1)^2
  })
  expect_gt(t.test(errors)$p.value, least_p)
  expect_lt(sd(errors), sd(exp(runif(1e4) + runif(1e4))) / 2^6 / 100)
})

test_that("gpu_sobol() states what it allows", {
  refuses(gpu_sobol(), "`n` is missing")
  refuses(gpu_sobol(1), "`dim` is missing")
  for (n in list(-1, NA, 2^31, 1:2, "1")) refuses(gpu_sobol(n, 1), "`n` .* 0 to 2\\^31 - 1")
  for (dim in list(0, 20001, 1.5, NA, 1:2)) refuses(gpu_sobol(1, dim), "`dim` .* 1 to 20,000")
  for (skip in list(-1, 0.5, 2^52, NA)) refuses(gpu_sobol(1, 1, FALSE, skip), "`skip` .* 2\\^52")
  refuses(gpu_sobol(1, 1, NA), "`scramble`")
  skip_without_curand()
  expect_gpuvec_error(gpu_sobol(2^31 - 1, 20000), "out_of_memory")
})
