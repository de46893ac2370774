test_that("density(), hist(), ecdf() and p.adjust() give R's objects", {
  withr::local_seed(5)
  data <- list(
    x = c(rnorm(3000), NA), k = rpois(3000, 4), p = c(NA, runif(2999)^3), w = rep(1:2, 1500) / 4500
  )
  expect_objects(data = data, least = 2500, c(
    alist(
      density(x, na.rm = TRUE), density(k, 0.3, weights = w, from = 2, to = 6),
      density(k * 2, "nrd", kernel = "e"),
      hist(x, plot = FALSE), hist(k, 0:20, right = FALSE, plot = FALSE),
      hist(k, "Scott", plot = FALSE),
      as.list(environment(ecdf(x))), ecdf(k)(0:9), p.adjust(p, "BH", 5000)
    ),
    lapply(c("holm", "hochberg", "BH", "BY"), function(method) bquote(p.adjust(p, .(method))))
  ))
  must_fail(expect_objects(data = data, on_device = FALSE, alist(
    density(x), hist(x, 0:1, plot = FALSE), ecdf(x + NA), p.adjust(p, "BH", 2)
  )))
})
