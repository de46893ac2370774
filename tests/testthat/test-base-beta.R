test_that("beta() and choose() are R's", {
  set.seed(67)
  close <- function(f, ..., floor = 1e-300) {
    expect_close_to_base(gpu_function(f), ..., tolerance = 1e-12, floor = floor, info = deparse(f))
  }
  shapes <- all_pairs(c(-1, 0, 0.5, 1, 2, 30, Inf, NA), c(0, 1e-3, 1, 2.5, 170, 1e9, Inf, NaN))
  a <- c(shapes[[1]], 10^runif(3000, -5, 2.5))
  b <- c(shapes[[2]], 10^runif(3000, -5, 6))
  kept <- is.na(a + b) | suppressWarnings(lbeta(a, b)) > -600 | is.infinite(a + b)
  kept[is.na(kept)] <- TRUE
  close(function(a, b) beta(a, b), a[kept], b[kept])
  close(function(a, b) lbeta(a, b), a, b, floor = 1)
  whole <- all_pairs(c(-40:60, 500, 1e6, -2.5, 0.5, 7.25, 44.5, NA), c(-1:35, 45, NA))
  close(function(n, k) choose(n, k), whole[[1]], whole[[2]])
  close(function(n, k) lchoose(n, k), whole[[1]], whole[[2]], floor = 1)
  expect_same(as_host(with_gpu(choose(as_gpu(50), 0:50))), choose(50, 0:50))
  expect_warning(found <- as_host(with_gpu(choose(5, as_gpu(2.4)))), "must be integer")
  expect_same(found, 10)
})
