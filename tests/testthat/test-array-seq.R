test_that("every combination of arguments gives seq()'s values and type", {
  choices <- list(
    from = list(NULL, 1L, 0, 2.5, -7L), to = list(NULL, 10L, 1, 0.3, -7L),
    by = list(NULL, 3L, 0.1, -2, 0), length.out = list(NULL, 0, 1, 2L, 4L, 3.2)
  )
  grid <- expand.grid(lapply(choices, seq_along))
  for (row in seq_len(nrow(grid))) {
    may_fail(expect_like_seq(Filter(Negate(is.null), Map(`[[`, choices, grid[row, ]))))
  }
})

test_that("sequences at the limits follow seq()", {
  top <- .Machine$integer.max
  cases <- list(
    list(top - 1L, top), list(top - 1, top + 1), list(-top, top, by = top),
    list(1, 1 + 1e-15, 1e-16),
    list(top, by = 1L, length.out = 2), list(-1e308, 1e308, length.out = 5), list(1, 3 - 1e-9),
    list(-1e308, 1e308, by = 5e307), list(0, 1 - 1e-12, by = 0.1), list(TRUE, 3L), list(c(5, 9))
  )
  for (case in cases) expect_like_seq(case)
})

test_that("random sequences have seq()'s bits", {
  withr::local_seed(16)
  in_each_mode(for (trial in 1:20) {
    ends <- sort(rnorm(2) * 100)
    expect_like_seq(list(ends[1], ends[2], length.out = sample(5000, 1)))
    expect_like_seq(list(ends[1], ends[2], by = runif(1)))
    expect_like_seq(list(to = ends[1], by = rnorm(1), length.out = sample(5000, 1)))
  })
})

test_that("gpu_seq() names what it refuses", {
  expect_gpuvec_error(gpu_seq(1, NA), "bad_argument", "`to` .* NA")
  expect_gpuvec_error(gpu_seq("a"), "bad_argument", '`from` .* "a"')
  expect_gpuvec_error(gpu_seq(1, 5, by = -1), "bad_argument", "`by` .* -1")
  expect_gpuvec_error(gpu_seq(length.out = -1), "bad_argument", "`length.out` .* -1")
  expect_gpuvec_error(gpu_seq(1, 2^61), "bad_argument", "2\\^52")
})
