test_that("the reference Philox gives Random123's known answers", {
  words <- function(counter, key) unlist(philox(as.list(counter), key))
  expect_same(words(rep(0, 4), c(0, 0)), c(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8))
  expect_same(
    words(rep(0xffffffff, 4), rep(0xffffffff, 2)),
    c(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd)
  )
  expect_same(
    words(c(0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344), c(0xa4093822, 0x299f31d0)),
    c(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1)
  )
})

test_that("a draw is 52 bits of Philox, from a key that R's generator gives", {
  key <- withr::with_seed(11, floor(runif(2) * 2^32))
  draw <- function(i, bits = 52) {
    pair <- (i - 1) %/% 2
    words <- philox(list(pair %% 2^32, pair %/% 2^32, 0, 0), key)
    unit_from(words[2 * ((i - 1) %% 2) + 1:2], bits)
  }
  near <- c(1:6, 2047:2050, 4099)
  far <- c(2^32 + 1:2, 2^33 + 1:2, 2^45)
  in_each_mode({
    stored <- withr::with_seed(11, as_host(gpu_runif(4099)))
    expect_same(stored[near], vapply(near, draw, 0))
    expect_same(withr::with_seed(11, as_host(gpu_runif(2^45)[far])), vapply(far, draw, 0))
    single <- withr::with_seed(11, as_host(gpu_runif(4099, precision = "single")))
    expect_same(single[near], vapply(near, draw, 0, bits = 23))
  })
})

test_that("with a key of zero, the first draws are Philox's published words", {
  withr::local_preserve_seed()
  RNGkind("Mersenne-Twister")
  set.seed(1)
  # The twister's next two words are these, and it turns zero into zero.
  state <- get(".Random.seed", globalenv())
  state[c(2, 4, 5)] <- c(1L, 0L, 0L)
  assign(".Random.seed", state, globalenv())
  expect_same(
    as_host(gpu_runif(2)) * 2^52 - 0.5, c(0xe169c58d6627e, 0x9b00dbd8bc57a)
  )
})

test_that("draws follow set.seed(), and are values", {
  draw <- function(seed) withr::with_seed(seed, as_host(list(gpu_runif(5), gpu_runif(5))))
  expect_same(draw(1), draw(1))
  expect_length(unique(unlist(c(draw(1), draw(2)))), 20)
  x <- gpu_runif(1e4)
  expect_same(sum(x - x != 0), 0L)
  expect_same(as_host(x), as_host(x))
})

test_that("draws are uniform, and independent of their neighbours and of the next call", {
  withr::local_seed(12)
  a <- as_host(gpu_runif(2e5))
  b <- as_host(gpu_runif(2e5))
  expect_gt(ks.test(a, "punif")$p.value, 0.001)
  expect_gt(ks.test((a * 2^30) %% 1 + runif(2e5) * 2^-23, "punif")$p.value, 0.001)
  expect_lt(max(abs(c(cor(a, b), cor(a[-1], a[-2e5])))), 4 / sqrt(2e5))
})

test_that("bounds stretch the draws, recycle, and are excluded", {
  unit <- withr::with_seed(13, as_host(gpu_runif(3000)))
  in_each_mode({
    x <- withr::with_seed(13, gpu_runif(3000, c(-1, 0, 5), as_gpu(c(10L, 20L))))
    expect_same(as_host(x), c(-1, 0, 5) + (rep_len(c(10, 20), 3000) - c(-1, 0, 5)) * unit)
    expect_same(unique(as_host(gpu_runif(3000, 1, 1 + 2^-51))), 1 + 2^-52)
    expect_same(unique(as_host(gpu_runif(3000, 1, 1 + 2^-22, precision = "single"))), 1 + 2^-23)
    expect_same(sum(is.finite(gpu_runif(3000, -1e308, 1e308))), 3000L)
  })
  expect_length(gpu_runif(2, max = 1:5), 2)
})

test_that("odd bounds and counts give what runif() gives", {
  cases <- list(
    list(2, 3, 3), list(2, 1, 0), list(2, NA), list(2, 0, Inf), list(2, numeric()), list(0),
    list(0, 1, 0), list(numeric()), list(c(7, 8, 9), 1, 1), list(2.9, 1, 1), list(TRUE, 1, 1),
    list(letters, 1, 1)
  )
  for (case in cases) expect_made_alike(gpu_runif, runif, case)
})

test_that("gpu_runif() names what it refuses, and draws no key for it", {
  withr::local_seed(14)
  before <- .Random.seed
  expect_gpuvec_error(gpu_runif(-1), "bad_argument", "`n` .* not -1")
  expect_gpuvec_error(gpu_runif(), "bad_argument", "`n` is missing")
  expect_gpuvec_error(gpu_runif(NA), "bad_argument", "`n` .* not NA")
  expect_gpuvec_error(gpu_runif(2^61), "bad_argument", "`n` .* not 230584")
  for (n in list(Inf, NaN, "3", NULL, list(1), factor(3), 1i)) {
    expect_gpuvec_error(gpu_runif(n), "bad_argument", "`n`")
  }
  expect_gpuvec_error(gpu_runif(1, "a"), "bad_argument", '`min` .* "a"')
  expect_gpuvec_error(gpu_runif(1, max = NULL), "bad_argument", "`max` .* NULL")
  expect_gpuvec_error(gpu_runif(1, precision = 32), "bad_argument", "`precision` .* 32")
  expect_gpuvec_error(gpu_runif(1, mean = 2), "bad_argument", "mean = 2")
  expect_gpuvec_error(gpu_runif(1, c = 2), "bad_argument", "c = 2")
  expect_gpuvec_error(gpu_runif(1, generator = "xorwow"), "bad_argument", "`generator`")
  expect_same(.Random.seed, before)
})

test_that("a simulation of 1e11 points takes at most 16 MB", {
  skip_without_gpu()
  withr::local_seed(15)
  reserved <- gpu_gc()$reserved
  expect_lte(peak_of(share <- mean(gpu_runif(1e11)^2 + gpu_runif(1e11)^2 < 1)), 16e6)
  expect_lte(gpu_memory()$reserved - reserved, 16e6)
  expect_lt(abs(share - pi / 4), 5 * sqrt(0.17 / 1e11))
})
