products <- list(
  function(x, y) x %*% y, function(x, y) crossprod(x, y), function(x, y) tcrossprod(x, y)
)

test_that("products follow R's rules for every pair of shapes and labels", {
  numbered <- function(...) array(seq_len(prod(...)) / 2, c(...))
  operands <- list(
    numeric(), 3, c(a = 1, b = 2), 1:3, array(1:2, 2, list(k = c("a", "b"))), numbered(1, 2, 1),
    numbered(1, 1), labelled(numbered(1, 2)), numbered(2, 1), labelled(numbered(2, 3)),
    `colnames<-`(numbered(3, 2), c("p", "q")), numbered(2, 0), numbered(0, 2), numbered(1, 0)
  )
  for (x in operands) {
    expect_algebra(function(x) crossprod(x), x, tolerance = 0)
    expect_algebra(function(x) tcrossprod(x), x, tolerance = 0)
    for (y in operands) for (f in products) may_fail(expect_algebra(f, x, y, tolerance = 0))
  }
})

test_that("products of every type agree with R's, with a transpose on either side", {
  withr::local_seed(1)
  turned <- list(
    function(x, y) t(x) %*% y, function(x, y) x %*% t(y), function(x, y) crossprod(t(x), t(y)),
    function(x, y) t(x) %*% x, function(x, y) tcrossprod(t(y)), function(x, y) t(t(x)) %*% y[, 1],
    function(x, y) x[, 2] %*% t(y), function(x, y) x[, 1] %*% y[, 1]
  )
  real <- random_matrix(67)
  kinds <- list(real, real > 0, array(as.integer(9 * real), dim(real)), random_matrix(67, 67, TRUE))
  # Rounding scales with the terms of a sum, which may cancel, and each BLAS adds in its own order.
  rounding <- function(f, x, y) {
    nrow(x) * .Machine$double.eps * max(f(abs(x), abs(y))) / max(abs(f(x, y)))
  }
  for (f in c(products, turned)) {
    for (x in kinds) {
      for (y in lapply(kinds[c(1, 4)], t)) expect_algebra(f, x, y, tolerance = rounding(f, x, y))
    }
    expect_single_algebra(f, real, t(real))
    expect_single_algebra(f, kinds[[4]], kinds[[4]])
  }
  expect_algebra(products[[1]], random_matrix(130, 7), random_matrix(7, 33), tolerance = 1e-14)
  expect_algebra(function(x) tcrossprod(x), random_matrix(2050, 3), tolerance = 1e-14)
  # A transpose that has been given other extents is one no longer.
  expect_algebra(function(x) `dim<-`(t(x), c(6, 4)) %*% 1:4, random_matrix(6, 4))
})

test_that("single precision is not cut to TF32", {
  withr::local_seed(2)
  a <- as_gpu(random_matrix(512), "single")
  expect_lt(relative_error(a %*% a, as_host(a) %*% as_host(a)), 2e-6)
})

test_that("NA, NaN and Inf reach a product as in R", {
  withr::local_seed(3)
  for (order in c(3, 130)) {
    for (odd in c(NA, NaN, Inf)) {
      x <- replace(random_matrix(order), 2, odd)
      x[3, 1] <- 0
      y <- replace(random_matrix(order), 1, 0)
      for (f in products) expect_algebra(f, x, y)
      for (f in products) expect_algebra(f, y, x)
      expect_algebra(function(x, y) list(x %*% y[, 1], x[2, ] %*% y, x[2, ] %*% y[, 1]), x, y)
      expect_algebra(function(x) list(crossprod(x), tcrossprod(x)), x)
    }
  }
})

test_that("a product with a transpose copies nothing, and one of two vectors fuses", {
  rows <- if (on_gpu()) 1e7 else 1e5
  a <- gpu_eval(`dim<-`(gpu_runif(10 * rows), c(rows, 10)))
  v <- gpu_eval(gpu_runif(rows))
  size <- 8 * length(a)
  expect_lt(peak_of(gpu_eval(t(a) %*% a)), size / 10)
  expect_lt(peak_of(gpu_eval(t(a) %*% v)), size / 10)
  expect_same(counts_of(t(a) %*% v), c(launches = 1, uploads = 0, downloads = 0))
  expect_lt(peak_of(crossprod(v - 1, 2 * v)), 8 * rows / 10)
})

test_that("a product never changes its operands, and a repeat gives the same bits", {
  withr::local_seed(4)
  plain <- random_matrix(300, 40)
  a <- as_gpu(plain)
  gram <- as_host(crossprod(a))
  expect_same(gram, t(gram))
  expect_same(as_host(crossprod(a)), gram)
  expect_same(as_host(a), plain)
})

test_that("bad operands get classed errors that name the user's call", {
  x <- as_gpu(matrix(1:6, 2))
  error <- expect_gpuvec_error(x %*% x, "non_conformable", "non-conformable arguments")
  expect_same(conditionCall(error), quote(x %*% x))
  for (other in list("a", NULL, list(1), sum)) refuses(x %*% other, "numeric/complex")
  refuses(tcrossprod(gpu_fill(1, 2^31), 1), "2\\^31 - 1")
  gpu_free(x)
  expect_gpuvec_error(crossprod(x), "freed")
})

test_that("plain operands get base R's products", {
  a <- labelled(matrix(1:6, 2))
  expect_same(a %*% t(a), base::`%*%`(a, t(a)))
  expect_same(crossprod(a), base::crossprod(a))
})

test_that("from R 4.4 the package masks nothing", {
  masked <- intersect(getNamespaceExports("gpuvec"), c(ls(baseenv()), getNamespaceExports("stats")))
  needed <- c("%*%", "crossprod", "tcrossprod")[getRversion() < c("4.3.0", "4.4.0", "4.4.0")]
  expect_setequal(masked, needed)
})
