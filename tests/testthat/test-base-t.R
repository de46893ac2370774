test_that("t(), rev(), as.matrix(), head() and tail() follow R", {
  withr::local_seed(37)
  calls <- list(t, rev, as.matrix, head, tail, function(x) head(x, -1), function(x) tail(x, 2))
  for (case in seq_len(60)) {
    x <- random_array()
    for (f in calls) may_fail(expect_on_device(f, x))
  }
})

test_that("aperm() follows R", {
  withr::local_seed(38)
  for (case in seq_len(80)) {
    a <- random_array(one_of(0:4))
    axes <- sample(length(dim(a)))
    perm <- one_of(list(NULL, axes, axes, LETTERS[axes], c(1, 1)))
    may_fail(expect_on_device(aperm, a, perm, runif(1) < 0.8))
  }
})

test_that("a transpose keeps other attributes, and fuses", {
  values <- matrix(runif(300 * 300), 300)
  m <- as_gpu(values)
  in_each_mode({
    profile <- gpu_profile(t(m) + m)
    expect_same(list(as_host(profile$value), profile$launches), list(t(values) + values, 1))
  })
  attr(m, "unit") <- "m"
  expect_same(attr(t(m), "unit"), "m")
})

test_that("rearranging keeps single precision", {
  x <- as_gpu(matrix(1:4 / 3, 2), "single")
  results <- list(
    t(x), rev(x), rep(x, 2), c(x, 1), cbind(x, 1:2), rbind(x, x, x, x, x), sort(x), unique(x),
    cumsum(x), diff(x), replace(x, 1, 0), x[-1], `length<-`(x, 6)
  )
  expect_same(unique(vapply(results, gpu_precision, "")), "single")
  expect_same(gpu_precision(c(x, c(1, 2))), "double")
})
