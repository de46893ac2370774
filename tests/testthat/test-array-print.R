test_that("a small array prints as R's does, under a header", {
  for (values in list(c(a = 1.5, b = NA), matrix(1:6, 2), logical(), array(1i, c(1, 2, 2)))) {
    expect_same(capture.output(print(as_gpu(values)))[-1], capture.output(print(values)))
  }
  expect_output(
    print(as_gpu(matrix(0, 2, 3), "single")), "<gpu_array: double, single precision [2 x 3]>",
    fixed = TRUE
  )
  expect_output(print(as_gpu(pi), digits = 3), "3.14$")
})

test_that("a large array prints a corner, and fetches no more", {
  x <- gpu_fill(0.5, c(1e6, 1e6))
  profile <- gpu_profile(capture.output(print(x)))
  expect_same(profile$value, c(
    "<gpu_array: double [1,000,000 x 1,000,000]>",
    capture.output(print(matrix(0.5, 10, 10))),
    "... and 999,999,999,900 more"
  ))
  expect_same(c(profile$bytes_down, nrow(profile$fallbacks)), c(800, 0))
  expect_output(print(gpu_fill(1L, c(1e6, 2))), "[50,]", fixed = TRUE)
  expect_output(print(gpu_seq(1e9), max = 3), "[1] 1 2 3\n... and 999,999,997 more", fixed = TRUE)
  expect_gpuvec_error(print(x, max = 0), "bad_argument", "`max`")
})

test_that("str() shows the type, the shape and the first values", {
  describe <- function(x) capture.output(str(x))
  for (values in list(seq(0.5, 500), matrix(1:6, 2), c(TRUE, NA), c(1i, 2))) {
    expect_same(describe(as_gpu(values)), paste0(" gpu_array", describe(values)))
  }
  expect_match(
    describe(list(a = gpu_runif(1e12)))[2], "gpu_array num [1:1000000000000] 0.", fixed = TRUE
  )
  expect_match(describe(as_gpu(numeric())), "num [0]", fixed = TRUE)
  x <- as_gpu(1:3)
  gpu_free(x)
  expect_match(describe(x), "freed")
})

test_that("format() is R's, and is no fallback", {
  x <- as_gpu(state.x77)
  expect_no_fallback(text <- format(x, nsmall = 2))
  expect_same(text, format(state.x77, nsmall = 2))
})
