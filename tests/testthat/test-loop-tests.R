# The classical tests of compiled loops against R's own.
grid <- matrix(sin((1:720)^2), 12)
arm <- rep(c("placebo", "dose"), 10)

# Code for a list of these `fields` of a test's result.
fields_of <- function(test, fields) {
  parts <- alist(
    statistic = test$statistic, parameter = test$parameter, p.value = test$p.value,
    conf.int = test$conf.int[1:2], estimate = test$estimate
  )
  call("{", call("<-", quote(test), test), as.call(c(quote(list), parts[fields])))
}

samples <- alist(x <- grid[i, 1:9], y <- grid[13 - i, 1:9]^2, z <- grid[i, 1:20])

test_that("tests of means, variances and correlations give R's numbers", {
  expect_bodies(before = samples, lapply(FUN = fields_of, fields = 1:5, alist(
    t.test(x), t.test(x, y), t.test(x, y, var.equal = TRUE, conf.level = 0.9),
    t.test(x, y, paired = TRUE, alternative = "less"), t.test(c(x, NA), mu = i, alternative = "g"),
    cor.test(x, y), cor.test(x, y, "less"), cor.test(grid[1, 1:9], y), var.test(x, z),
    var.test(x, y, 2, "less"), var.test(x, y, alternative = "greater", conf.level = 0.8)
  )))
})

test_that("a formula splits its response by the levels of its group", {
  reversed <- factor(arm, c("placebo", "dose"))
  expect_bodies(before = c(samples, quote(d <- data.frame(v = z, g = sample(arm)))), c(
    lapply(FUN = fields_of, fields = 1:4, alist(
      t.test(z ~ arm), t.test(z ~ reversed, alternative = "less"), var.test(z ~ arm),
      t.test(v ~ g, d, var.equal = TRUE),
      t.test(formula = abs(z) ~ g, data = list(g = z > z[2] / 9)),
      t.test(z ~ g, list(g = as.vector(reversed[c(2:20, 1 + 0 * i)])))
    )),
    fields_of(quote(wilcox.test(z ~ arm)), c(1, 3))
  ))
  expect_left_to_r(sapply(1:12, function(i) t.test(grid[i, 1:20] ~ arm)$estimate), "estimate")
  expect_left_to_r(replicate(12, t.test(v ~ arm, list(v = rnorm(20)))$p.value), "twice")
})

test_that("rank tests give R's numbers, exact or not", {
  expect_bodies(before = samples, lapply(FUN = fields_of, fields = c(1, 3), alist(
    wilcox.test(x), wilcox.test(x, y), wilcox.test(x, y, paired = TRUE, alternative = "less"),
    wilcox.test(x, y[1:4], mu = -0.2, alternative = "greater"),
    wilcox.test(z, mu = 0.1, exact = FALSE),
    wilcox.test(round(3 * grid[i, ]), round(2 * z)), wilcox.test(ceiling(2 * grid[i, ]) - 0.5),
    wilcox.test(grid[i, ], y, "less", correct = FALSE), wilcox.test(grid[i, ], y, "greater")
  )))
  expect_compiled(count = 3, sapply(1:12, function(i) wilcox.test(c(grid[i, 1:5], i %% 2))$p.value))
})

test_that("tests of counts give R's numbers, and its warnings", {
  counts <- alist(k <- round(20 + 9 * grid[i, 1:6]), u <- grid[i, ] > 0, v <- grid[13 - i, ] > 0)
  expect_bodies(before = counts, c(
    lapply(FUN = fields_of, fields = 1:3, alist(
      chisq.test(k), chisq.test(k, p = 1:6 / 21), chisq.test(matrix(k, 2)), chisq.test(u, v),
      chisq.test(matrix(k[1:4], 2), correct = FALSE), chisq.test(table(u, v)), chisq.test(table(u))
    )),
    lapply(FUN = fields_of, fields = 1:5, alist(
      prop.test(k[1], 50), prop.test(k[1], 40, 0.3, "greater", 0.9), prop.test(k[1:2], c(50, 60)),
      prop.test(k[1:2], c(50, 45), alternative = "less", correct = FALSE),
      prop.test(20 * (i %% 3), 40), prop.test(k[2], 40, alternative = "less")
    ))
  ))
  expect_compiled(count = 6, sapply(1:12, function(i) chisq.test(c(i, 4))$p.value))
})
