creator_calls <- alist(
  numeric(12), integer(12), logical(length = 12), double(12), matrix(0, 4, 3), matrix(1:12, 4),
  matrix(1:6, ncol = 4, nrow = 3), matrix(1:12, ncol = 3, byrow = TRUE), matrix(NA, 3, 4),
  matrix(1:3, 4, 3, TRUE, list(NULL, letters[1:3])), matrix(1:12), matrix(, 4, 4),
  array(1:5, c(2, 3, 2)), array(0.5, 12, list(letters[1:12])), array(1:12), rep(1:3, 4),
  rep(c(a = 1, b = 2), each = 6), rep(1:2, c(5, 7)), rep(1:5, length.out = 12), rep_len(1:5, 12),
  rep.int(1:2, 6), rep(1:2, times = 2, each = 3), seq(12), seq(1, 12), seq(0, 1, by = 0.05),
  seq(0, 1, length.out = 12), seq(24L, 2L, -2L), seq(along.with = 1:12), seq(5, length = 12),
  seq(1:12 / 2)
)

test_that("creators make R's values, on the device from the least length", {
  for (call in creator_calls) {
    made <- function(least) {
      withr::with_options(list(gpuvec.min_length = least), eval(call("with_gpu", call)))
    }
    expect_true(is_gpu(made(12)), info = deparse1(call))
    expect_same(as_host(made(12)), eval(call), deparse1(call))
    expect_same(made(30), eval(call), deparse1(call))
  }
  expect_same(with_gpu(c(is_gpu(numeric(1e5)), is_gpu(numeric(99999)))), c(TRUE, FALSE))
  expect_same(peak_of(with_gpu(list(matrix(0, 1e4, 1e4), seq(0, 1, length.out = 1e9)))), 0)
  withr::local_options(gpuvec.min_length = "many")
  expect_gpuvec_error(with_gpu(numeric(3)), "bad_setting", "gpuvec.min_length")
})

test_that("creators leave other data, warnings and errors to R", {
  withr::local_options(gpuvec.min_length = 2)
  calls <- alist(
    matrix("a", 2, 2), matrix(list(), 2, 2), matrix(1:5, 2, 2), matrix(1:5, 2), numeric(-1),
    rep(letters, 2), rep(factor(1:2), 2), rep(1:2, -1), seq(1, 10, by = -1), numeric(2, 3),
    seq(as.Date("2020-01-01"), by = 1, length.out = 3), array(1, integer()), rep(NULL, 3),
    matrix(0, 2, 2, dimnames = list(1:3)), sample(list(1), 3, TRUE), rnorm(-1), rnorm(),
    matrix(0, 0, 5), sample(letters, 27), rep(1:2, 1:3), seq(1, 5, 2, 7), matrix(numeric(), 2, 2)
  )
  for (call in calls) {
    may_fail(expect_same(
      outcome(eval(call("with_gpu", call))), outcome(eval(call)), deparse1(call)
    ))
  }
})

test_that("resident data stay resident in any shape", {
  calls <- alist(
    matrix(x, 2), matrix(x, 4, 3, byrow = TRUE), array(x, c(1, 2, 3)), rep(x, 2), row(x), col(x),
    lower.tri(x), upper.tri(x, diag = TRUE), lower.tri(x[, 1]), drop(x[1, , drop = FALSE]),
    drop(x), seq_along(x), is.vector(x), is.vector(x[, 1]), is.vector(x[1, ], "list"),
    `diag<-`(x, 0), {
      diag(x) <- diag(x) * 2
      x[upper.tri(x)] <- NA
      x
    }
  )
  expect_each_plain(calls, x = labelled(random_matrix(3, 2)))
  x <- gpu_fill(1, 1e5)
  expect_same(with_gpu(c(is_gpu(seq_along(x)), is_gpu(seq(x)), is_gpu(seq(1:1e5)))), rep(TRUE, 3))
})
