test_that("with replacement, every member is as likely, from any population", {
  withr::local_seed(60)
  in_each_mode({
    expect_gt(uniformity_of(as_host(gpu_sample(7, 1e5, TRUE)), 7), least_p)
    # Scaling a 32-bit or a 52-bit uniform would favour one residue of three here.
    for (population in c(3 * 2^29, 3 * 2^31, 3 * 2^50)) {
      x <- as_host(gpu_sample(population, 1e5, TRUE))
      expect_same(typeof(x), typeof(sample(population, 1)))
      expect_true(all(x >= 1 & x <= population & x == floor(x)))
      expect_gt(uniformity_of(x %% 3 + 1, 3), least_p)
      expect_gt(uniformity_of(ceiling(x / population * 50), 50), least_p)
    }
  })
  expect_lt(uniformity_of(floor(runif(1e5) * 3 * 2^30) %% 3 + 1, 3), least_p)
})

test_that("without replacement, a whole sample is a permutation", {
  withr::local_seed(61)
  for (n in c(1, 2, 65, 2^16, 2^16 + 1, 257^2, 100003)) {
    in_each_mode(expect_same(sort(as_host(gpu_sample(n))), seq_len(n)))
  }
  expect_same(anyDuplicated(as_host(gpu_sample(2^32 + 5, 3e5))), 0L)
})

test_that("each order of a few members is as likely", {
  withr::local_seed(62)
  order_of <- function(x) paste(order(as_host(x)), collapse = "")
  for (population in c(4, 1e5)) {
    orders <- factor(replicate(1200, order_of(gpu_sample(population, 4))))
    expect_gt(uniformity_of(as.integer(orders), 24), least_p)
  }
})

test_that("a large permutation has no pattern", {
  withr::local_seed(63)
  n <- 300^2
  x <- as_host(gpu_sample(n))
  # Neighbours share a column of the cipher's grid, and those 300 apart a row.
  for (lag in c(1, 300)) {
    steps <- diff(x, lag) %% n
    expect_gt(uniformity_of(steps %% 300 + 1, 300), least_p)
    expect_gt(uniformity_of(steps %/% 300 + 1, 300), least_p)
  }
  expect_gt(independence_of(x, seq_len(n)), least_p)
  expect_gt(independence_of(x, gpu_sample(n)), least_p)
  huge <- as_host(gpu_sample(2^52, 1e5))
  expect_gt(uniformity_of(ceiling(huge / 2^46), 64), least_p)
  expect_gt(uniformity_of(huge %% 64 + 1, 64), least_p)
})

test_that("a sample with no weights is a value, and takes no memory", {
  for (replace in c(TRUE, FALSE)) {
    expect_same(peak_of(x <- withr::with_seed(64, gpu_sample(1e12, replace = replace))), 0)
    expect_same(as_host(x[1:9]), withr::with_seed(64, as_host(gpu_sample(1e12, 9, replace))))
  }
  data <- as_gpu(runif(100))
  expect_same(
    counts_of(mean(gpu_sample(data, 1e5, TRUE))), c(launches = 1, uploads = 0, downloads = 0)
  )
})

test_that("with weights and replacement, a draw inverts their running sum", {
  withr::local_seed(65)
  for (n in c(1, 2, 3, 1000, 5000)) {
    weights <- c(1, rexp(n - 1) * rbinom(n - 1, 1, 0.7))
    u <- withr::with_seed(66, as_host(gpu_runif(3000)))
    expected <- findInterval(u * sum(weights), cumsum(weights)) + 1L
    for (prob in list(weights, as_gpu(weights), weights * 1e306, weights * 1e-308)) {
      draw <- function() withr::with_seed(66, as_host(gpu_sample(n, 3000, TRUE, prob)))
      in_each_mode(expect_same(draw(), expected))
    }
  }
  drawn <- as_host(gpu_sample(4, 1e5, TRUE, table(c(1, 2, 2, 3, 3, 3, 4, 4, 4, 4))))
  expect_gt(chi_squared_p(tabulate(drawn, 4), 1e4 * 1:4), least_p)
})

test_that("with weights and no replacement, each draw is from those that remain", {
  withr::local_seed(67)
  weights <- c(0.1, 0, 0.3, 0.6)
  pairs <- replicate(2000, as_host(gpu_sample(4, 2, prob = weights)))
  chances <- outer(weights / (1 - weights), weights) * (1 - diag(4))
  counts <- tabulate(pairs[1, ] + 4 * (pairs[2, ] - 1), 16)
  expect_same(sum(counts[chances == 0]), 0L)
  expect_gt(chi_squared_p(counts, 2000 * chances), least_p)
  expect_same(as_host(gpu_sample(4, 3, prob = c(5e-324, 0, 1e308, 1))), c(3L, 4L, 1L))
})

test_that("a sample of a vector is that vector at a sample of its subscripts", {
  vectors <- list(
    c(2.5, NA, -1), c(TRUE, NA), 1:1000, c(1i, 2), c(a = 1, b = 2), matrix(1:6, 2), 0.5, -3L, NA,
    Inf, array(1:2, 2, list(c("p", "q"))), letters, factor(1:3), list(1, "a"),
    as.Date("2020-01-01") + 0:2
  )
  for (x in vectors) {
    expected <- x[withr::with_seed(68, as_host(gpu_sample(length(x), 5, TRUE)))]
    for (given in c(list(x), if (is_numbers(x)) list(as_gpu(x)))) {
      found <- withr::with_seed(68, gpu_sample(given, 5, TRUE))
      expect_same(is_gpu(found), is_numbers(x))
      expect_same(as_host(found), expected)
    }
  }
  expect_same(gpu_precision(gpu_sample(as_gpu(c(1, 2), "single"))), "single")
  expect_lt(counts_of(gpu_sample(1:1e10, 5), "bytes_up"), 100)
})

test_that("small cases give what sample() gives", {
  cases <- list(
    list(1), list(as_gpu(1L)), list(5, 0), list(integer()), list(numeric(), 0), list(NULL),
    list(0), list(1, 2.9, TRUE), list(c(7, 7)), list(3, 2, TRUE, c(FALSE, TRUE, FALSE)),
    list(c(2, 3), 0, FALSE, 1:2)
  )
  for (case in cases) expect_made_alike(gpu_sample, sample, case)
})

test_that("gpu_sample() states what it allows, and draws no key otherwise", {
  withr::local_seed(69)
  before <- .Random.seed
  refuses(gpu_sample(), "`x` is missing")
  refuses(gpu_sample(2^53, 1), "`x` .* 1 to 2\\^52")
  refuses(gpu_sample(mean), "`x` must be a vector")
  refuses(gpu_sample(5, 6), "`size` must be from 0 to 5 when")
  refuses(gpu_sample(integer(), 1, TRUE), "`size` must be 0")
  for (size in list(-1, NA, 1:2, "1", Inf)) refuses(gpu_sample(5, size), "`size` .* 0 to 2\\^52")
  refuses(gpu_sample(5, 1, NA), "`replace`")
  refuses(gpu_sample(5, 1, weights = 1:5), "weights = 1:5")
  for (prob in list(1:2, c("1", "2", "3"), 1:3 * 1i)) {
    refuses(gpu_sample(3, 1, prob = prob), "`prob` .* of length 3")
  }
  for (weight in c(NA, NaN, -1e-300, Inf)) {
    refuses(gpu_sample(3, 1, TRUE, as_gpu(c(1, weight, 1))), "`prob` .* finite weights from 0")
  }
  refuses(gpu_sample(3, 1, TRUE, numeric(3)), "`prob` must have a positive weight")
  refuses(gpu_sample(3, 3, prob = c(1, 0, 1)), "3 or more positive weights.* has 2")
  expect_same(.Random.seed, before)
})

test_that("a permutation of more than 2^32 members has them all", {
  skip_without_gpu()
  n <- 2^32 + 3
  moments <- function(x) c(range(x), sum(x %% 1000), sum(x %/% 2^22), sum(x > 2^32))
  x <- gpu_sample(n)
  expect_same(moments(x), moments(gpu_seq(n)))
  gpu_free(x)
})
