test_that("unique() and duplicated() follow R on vectors", {
  withr::local_seed(45)
  for (case in seq_len(100)) {
    x <- random_array(0)
    spared <- if (runif(1) < 0.7) FALSE else awkward_vector(2, typeof(x))
    from_last <- runif(1) < 0.4
    expect_on_device(function(x) unique(x, spared, from_last), x, info = deparse1(spared))
    expect_on_device(function(x) duplicated(x, spared, fromLast = from_last), x)
  }
})

test_that("unique() and duplicated() compare the slices of an array", {
  withr::local_seed(46)
  for (case in seq_len(150)) {
    x <- random_array(one_of(1:3), "double")
    x[] <- sample(c(0, -0, NA, NaN, 1), length(x), replace = TRUE, prob = c(9, 9, 1, 1, 1))
    margin <- one_of(list(1, 1, 2, 3, c(3, 1)))
    from_last <- runif(1) < 0.4
    may_fail(expect_on_device(
      function(x) unique(x, MARGIN = margin, fromLast = from_last), x, info = margin
    ))
    may_fail(expect_on_device(
      function(x) duplicated(x, FALSE, margin, from_last), x, info = margin
    ))
  }
  expect_gpuvec_error(duplicated(as_gpu(diag(3)), MARGIN = 0:1), "bad_argument", "`MARGIN`")
  expect_on_device(unique, matrix(rep(c(1, 2, 1), 300), 3))
})

test_that("anyDuplicated() is R's", {
  calls <- alist(anyDuplicated(x), anyDuplicated(x, fromLast = TRUE))
  vectors <- list(c(3, 1, NA, 1, NaN, 3), 1:5, c(TRUE, NA, NA), numeric(), c(1i, 2, 1i))
  for (x in c(vectors, list(rbind(1:2, 3:4, 1:2, 5:6)))) expect_each_plain(calls, x = x)
  expect_each_plain(alist(anyDuplicated(x, 1), anyDuplicated(x, FALSE, TRUE)), x = c(1, 1, 2, 2, 5))
  expect_each_plain(alist(anyDuplicated(x, MARGIN = 2)), x = cbind(1:2, 3:4, 3:4))
})
