test_that("dist() is R's, and as.matrix() of it stays on the device", {
  set.seed(82)
  calls <- alist(
    dist(x), dist(x, "man", TRUE), dist(x, method = "maximum", upper = TRUE),
    dist(x, "minkowski", p = 3), as.matrix(dist(x)), dist(x[, 1]), sum(dist(x)^2)
  )
  matrices <- list(
    labelled(random_matrix(9, 3)), with_gaps(small_counts(8, 2), 0.3), random_matrix(300, 2),
    rbind(c(Inf, 1), c(Inf, 3), 0)
  )
  for (x in matrices) expect_each_plain(calls, x = x)
  may_fail(expect_each_plain(
    alist(dist(x, "canberra"), dist(x, "other")), x = diag(3), on_host = TRUE
  ))
  x <- as.matrix(USArrests)
  expect_same(hclust(with_gpu(dist(as_gpu(x))))$merge, hclust(dist(x))$merge)
})

test_that("distances have R's bits, so that clusterings break their ties alike", {
  withr::local_seed(4)
  wide <- matrix(round(rnorm(5 * 9000), 1), 5)
  for (x in list(as.matrix(iris[1:4]), replace(wide, 7, NA), wide[1:2, ])) {
    for (method in c("euclidean", "manhattan", "maximum")) {
      in_each_mode(expect_same(c(as_host(with_gpu(dist(as_gpu(x), method)))), c(dist(x, method))))
    }
  }
  in_blocks <- matrix(rnorm(200 * 1000), 200)
  expect_same(c(as_host(with_gpu(dist(as_gpu(in_blocks))))), c(dist(in_blocks)))
})
