test_that("aggregate() gives R's groups, order, names and types", {
  d <- mixed_frame(gaps = 5)
  expect_objects(data = list(d = d), alist(
    aggregate(y ~ g, d, mean), aggregate(cbind(y, z) ~ g + k, d, sum), aggregate(k ~ s + l, d, max),
    aggregate(d[c("x", "count")], list(when = d$day, d$o), median, na.rm = TRUE),
    aggregate(d$y, list(d$k), function(v) c(mean = mean(v), sd = sd(v))),
    aggregate(s ~ o, d, length),
    aggregate(. ~ g, d[c("x", "z", "g")], "var"),
    aggregate(y ~ round(z, 1), d, quantile, c(0.1, 0.9)),
    aggregate(d["count"], d[c("g", "hit")], sum), aggregate(y ~ k, d, range, subset = z > 0.2)
  ))
  d$near <- rep(c(0.3, 0.1 + 0.2), 150)
  expect_objects(data = list(d = d), on_device = FALSE, alist(
    aggregate(y ~ near, d, mean), aggregate(y ~ g + k, d, mean, drop = FALSE),
    aggregate(day ~ g, d, min),
    aggregate(y ~ g, d, function(v) v[v > 4]), aggregate(y ~ 1, d, mean),
    aggregate(x ~ g, d, function(v) sum(log(v)))
  ))
  must_fail(expect_objects(data = list(d = d), on_device = FALSE, alist(
    aggregate(d["y"], list(1:7), mean), aggregate(y ~ g, d, mean, subset = z > 2),
    aggregate(s ~ g, d, sum)
  )))
})

test_that("text keys have the locale's order, whether or not that is the order of their bytes", {
  withr::local_seed(4)
  keys <- list(c(paste0("k", 1:30), NA), c("b", "A", "a", "B", "_c", "\u00e9", "f", ""))
  for (locale in c("C", "C.UTF-8")) {
    suppressWarnings(withr::local_collate(locale))
    for (key in keys) {
      d <- data.frame(s = sample(key, 300, TRUE), v = 1:300)
      expect_objects(data = list(d = d, e = data.frame(s = rev(key))), alist(
        aggregate(v ~ s, d, sum), merge(d, e), d[order(d$s, -d$v), ]
      ))
    }
  }
})
