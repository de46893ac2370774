test_that("c() follows R", {
  withr::local_seed(41)
  for (case in seq_len(150)) {
    pieces <- random_pieces(random_array)
    use.names <- runif(1) < 0.8
    combine <- function(...) c(..., use.names = use.names)
    do.call(expect_on_device, c(list(combine), pieces))
  }
  expect_like_base(function(x) c(x, "a"), 1:2)
  expect_like_base(function(x) c(x, list(3, 4), recursive = TRUE), 1:2)
})

test_that("a few pieces fuse, and many take one launch each", {
  values <- runif(5001)
  x <- as_gpu(values)
  in_each_mode({
    profile <- gpu_profile(c(0, x) - c(x, 0))
    expect_same(list(as_host(profile$value), profile$launches), list(diff(-c(0, values, 0)), 1))
    profile <- gpu_profile(do.call(rbind, lapply(1:9, `*`, x)))
    expect_same(list(as_host(profile$value), profile$launches), list(outer(1:9, values, "*"), 9))
  })
})

test_that("a name on NULL gives the result no names", {
  expect_same(as_host(with_gpu(c(1, as_gpu(2:3), p = NULL))), c(1, 2:3, p = NULL))
})
