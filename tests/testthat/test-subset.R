test_that("subscripts of vectors follow R", {
  subscripts <- list(
    1, c(3, 1, 3), -2, 0, 2.9, c(TRUE, FALSE), NA, c(1, NA), 99, "b", "absent", integer(), NULL,
    c(-1, 1), list(1), factor("x")
  )
  for (values in awkward) {
    named <- setNames(values[1:3], c("a", "b", "c"))
    for (i in subscripts) {
      expect_like_base(function(x) x[i], named, tidy = blur_missing, info = deparse1(i))
      expect_like_base(function(x) x[[i]], named, tidy = blur_missing, info = deparse1(i))
    }
  }
  expect_like_base(function(x) x[1:2], numeric())
  expect_like_base(function(x, i) x[i], c(10, 20, 30), c(TRUE, NA, FALSE))
})

test_that("subscripts of matrices and arrays follow R", {
  picks <- list(
    function(x) x[2, ], function(x) x[, "Area", drop = FALSE], function(x) x[-1, 2:3],
    function(x) x[cbind(1:2, 3:4)], function(x) x[], function(x) x[[2, 3]], function(x) x[51, 1],
    function(x) x[1, 1, 1], head, tail, function(x) head(x, c(2, -5))
  )
  for (pick in picks) expect_like_base(pick, state.x77, info = deparse1(pick))
  expect_like_base(tail, matrix(1:100, 50))
  expect_like_base(function(x) x[, 2, ], array(1:24, 2:4))
  expect_gpuvec_error(as_gpu(1:3)[[4]], "bad_argument", "out of bounds")
})

test_that("a glance at a huge lazy array computes and fetches only what it shows", {
  x <- gpu_seq(1, 1e12) * 2
  profile <- gpu_profile(list(as_host(head(x, 3)), as_host(tail(x, 1)), x[[2^32 + 1]]))
  expect_same(profile$value, list(c(2, 4, 6), 2e12, 2^33 + 2))
  expect_same(profile$bytes_down, 5 * 8)
  expect_same(nrow(profile$fallbacks), 0L)
})

test_that("a few picked elements do not keep their source alive", {
  gpu_gc()
  before <- gpu_memory()$used
  few <- as_gpu(runif(1e5))[1:2]
  expect_same(gpu_gc()$used - before, 16)
  expect_length(few, 2)
})

test_that("assignment follows R, and never changes another name's array", {
  x <- as_gpu(as.double(1:100))
  y <- x
  y[1] <- 0
  y[[2]] <- -1
  expect_s3_class(y, "gpu_array")
  expect_same(as_host(x), as.double(1:100))
  expect_same(as_host(y), c(0, -1, 3:100))
  expect_like_base(function(x, v) `[<-`(x, , 2, value = v), matrix(1:4, 2), c(0.5, 1.5))
  expect_like_base(function(x) replace(x, x > 2, NA), 1:4)
  expect_like_base(function(x) replace(x, 1, "a"), 1:4)
  expect_like_base(function(x) `length<-`(x, 6), 1:4)
})
