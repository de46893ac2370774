test_that("median() follows R", {
  withr::local_seed(47)
  for (case in seq_len(120)) {
    expect_on_device(median, random_array(), runif(1) < 0.7, tidy = unsigned_zeros)
  }
})

test_that("quantile() follows R, for all nine types", {
  withr::local_seed(48)
  for (case in seq_len(400)) {
    x <- one_of(list(random_array(type = one_of(names(awkward)[1:3])), rnorm(one_of(1:40))))
    probs <- one_of(list(0:4 / 4, 0:20 / 20, runif(3), c(0.5, NA), numeric(), 1 + 1e-15, 2))
    type <- one_of(1:9)
    f <- function(x, probs, na.rm) quantile(x, probs, na.rm, type = type)
    may_fail(expect_on_device(f, x, probs, runif(1) < 0.9, tidy = unsigned_zeros, info = type))
  }
  expect_on_device(function(x) quantile(x, 1 / 3, digits = 2), c(1, 5, 2))
  expect_on_device(function(x) quantile(x, names = FALSE), c(1, 5i, 2))
  expect_gpuvec_error(quantile(as_gpu(1), type = 10), "bad_argument", "`type`")
})

# Long enough that selection, and not a sort, does the work.
selected_length <- function() if (on_gpu()) 2^22 + 1 else 2e5 + 1

test_that("selection is exact whatever the order and the ties", {
  withr::local_seed(49)
  n <- selected_length()
  cases <- list(
    rnorm(n), seq_len(n), rep(7, n), runif(n) < 0.5, sample(c(-Inf, Inf, NA, 0:2), n, TRUE),
    c(rep(NaN, n - 3), 3:1), rep_len(c(1e9, 1:99), n)
  )
  in_each_mode(for (x in cases) {
    expect_on_device(function(x) median(x, na.rm = TRUE), x)
    expect_on_device(function(x) quantile(x, c(1e-6, 0.3, 0.301, 1 - 1e-6), na.rm = TRUE), x)
  })
  expect_on_device(function(x) quantile(x, 0:100 / 100), cases[[1]])
})

test_that("median() does not sort or store its argument", {
  n <- 4 * selected_length()
  x <- gpu_runif(n)
  expect_lt(peak_of(middle <- median(x)), 8 * n / 2)
  expect_same(middle, median(as_host(x)))
})

test_that("selection leaves R's random numbers alone", {
  x <- gpu_runif(selected_length())
  seed <- .Random.seed
  median(x)
  expect_same(.Random.seed, seed)
})

test_that("a trimmed mean follows R", {
  for (x in list(c(1, 2, 4, 8, 100), c(1:9, NA), NA_real_, numeric(), c(TRUE, FALSE, TRUE), 1i)) {
    for (trim in list(0L, 0.1, 0.25, 0.5, -1, NA, 1:2)) {
      for (na.rm in c(FALSE, TRUE)) may_fail(expect_on_device(mean, x, trim, na.rm))
    }
  }
})
