test_that("pmax(), pmin() and atan2() are R's", {
  set.seed(66)
  calls <- alist(
    pmax(a, b), pmin(a, b), pmax(b, a, 1L, na.rm = TRUE), pmin(a, b, na.rm = TRUE), atan2(a, b)
  )
  for (types in list(c("double", "double"), c("integer", "double"), c("logical", "integer"))) {
    pairs <- all_pairs(awkward[[types[1]]], awkward[[types[2]]])
    expect_each_plain(calls, a = pairs[[1]], b = pairs[[2]])
  }
  expect_each_plain(calls, a = labelled(random_matrix(2, 3)), b = c(p = 0, q = 1))
  expect_each_plain(c(calls, quote(pmax(a))), a = c(p = TRUE, q = FALSE), b = c(TRUE, FALSE, NA))
  expect_each_plain(alist(pmax(a, "b"), pmin(a, numeric())), a = 1:2, on_host = TRUE)
})

test_that("they fuse, and keep single precision", {
  f <- function(x) ifelse(x > 0, pmin(x, 1), atan2(x, 2)) * dnorm(x, 1) + pgamma(abs(x), 2)
  x <- gpu_eval(as_gpu(rnorm(1000)))
  expect_same(unheard(counts_of(gpu_function(f)(x))), c(launches = 1, uploads = 0, downloads = 0))
  expect_single_algebra(f, rnorm(100))
})
