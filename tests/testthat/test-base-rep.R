test_that("rep() follows R", {
  withr::local_seed(39)
  for (case in seq_len(250)) {
    x <- random_array()
    each <- one_of(list(1, 1, 1, 0, 2, 2.9, NA, -1, 2:3))
    uneven <- sample(0:3, length(x) * one_of(1:2), replace = TRUE)
    times <- one_of(list(1, 0, 3, 2.5, uneven, uneven, uneven + 0.5, -1, NA, c(1, NA)))
    length.out <- one_of(list(NA, NA, NA, NA, 0, 5, 70, -2))
    may_fail(expect_on_device(
      function(x, a, b, c) rep(x, a, each = b, len = c), x, times, each, length.out
    ))
  }
})

test_that("rep.int() and rep_len() follow R", {
  for (x in list(c(a = 1, b = 2), matrix(1:2), TRUE)) {
    for (times in list(0, 2, 2:3, 1:3, NA, -1)) {
      may_fail(expect_on_device(rep.int, x, times))
      may_fail(expect_on_device(rep_len, x, times))
    }
  }
})

test_that("an even repeat takes no memory", {
  x <- as_gpu(c(1, 2, 3))
  expect_same(peak_of(total <- sum(rep(x, times = 1e4, each = 100))), 0)
  expect_same(total, 6e6)
  expect_same(rep(x, each = 2^33)[[2^34 + 1]], 3)
  expect_gpuvec_error(rep(x, 2^52), "bad_argument", "times")
})

test_that("an uneven repeat works on long vectors", {
  withr::local_seed(40)
  in_each_mode(expect_on_device(rep, runif(1e5), rpois(1e5, 1)))
})
