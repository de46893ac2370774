test_that("kmeans() by Lloyd's algorithm takes R's steps", {
  withr::local_seed(4)
  data <- list(
    x = matrix(rnorm(1500), 500, dimnames = list(NULL, 1:3)),
    grid = matrix(sample(5, 800, TRUE), 400)
  )
  expect_objects(data = data, doors = c("with_gpu", if (gpu_available()) "gpu_run"), alist(
    kmeans(x, 4, 100, algorithm = "Lloyd"), kmeans(x, 7, 3, algorithm = "Forgy"),
    kmeans(grid, 5, 50, nstart = 3, algorithm = "Lloyd"),
    kmeans(x, rbind(0:2, 1e3, -1), 50, algorithm = "Lloyd")
  ))
  others <- alist(kmeans(iris[1:4], 3, algorithm = "Lloyd"), kmeans(x, 3))
  expect_objects(others, data, on_device = FALSE, least = 1)
  must_fail(expect_objects(alist(kmeans(x / 0, 3, algorithm = "Lloyd")), data, on_device = FALSE))
})

test_that("the reason for leaving kmeans() to R names the alternative", {
  withr::local_options(gpuvec.min_length = 100)
  expect_match(gpu_profile(gpu_run(kmeans(iris[1:4], 3)))$lines$reason, 'algorithm = "Lloyd"')
})
