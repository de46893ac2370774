methods <- c("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2")

test_that("hclust() has R's merges, ties and heights, and leaves the distances on the device", {
  withr::local_seed(3)
  cases <- list(
    matrix(rnorm(600), 150), matrix(sample(0:3, 450, TRUE), 150), as.matrix(iris[1:4]),
    matrix(sample(0:1, 2400, TRUE), 1200)
  )
  for (x in cases) {
    calls <- lapply(methods, function(method) bquote(hclust(dist(x), .(method))))
    expect_objects(calls, list(x = x), tolerance = 0, least = 200, doors = "gpu_run")
  }
  expect_objects(data = list(
    x = cases[[2]], m = sample(5, 150, TRUE)
  ), tolerance = 0, least = 200, alist(
    hclust(dist(x, "manhattan"), "average", m), cutree(hclust(dist(x)), 3)
  ))
})

test_that("hclust() refuses what R refuses", {
  x <- matrix(c(NA, 1:149))
  calls <- alist(hclust(dist(x)), hclust(dist(x[-1]), members = 1:2))
  must_fail(expect_objects(calls, list(x = x), on_device = FALSE))
})
