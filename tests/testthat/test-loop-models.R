test_that("lm() in a loop gives R's fit and summary", {
  expect_loop_fits({
    x <- rnorm(40)
    z <- runif(40)
    fit <- lm(y ~ x * z + I(x^2), data.frame(x = x, y = 1 + x + rnorm(40)))
    s <- summary(fit)
    c(
      coef(fit), coef(s)["x", ], s$coefficients[2, 4], s$r.squared, s$adj.r.squared, s$sigma,
      s$fstatistic,
      s$df, vcov(fit), confint(fit), confint.default(fit, "x", 0.9), AIC(fit), deviance(fit),
      sigma(fit),
      nobs(fit), sum(resid(fit)^3), max(fitted(fit)), fit$df.residual, fit$coef[2]
    )
  })
  expect_loop_fits(confint.default(lm(rnorm(9) ~ 1))[1, ])
})

test_that("a bootstrap resamples a data frame with factors, text and gaps", {
  data <- list(d = mixed_frame(120, 4), form = y ~ x + g, m = matrix(sin(1:240), 120))
  expect_loop_fits(coef(lm(y ~ x * g + o + s + l, d[sample(nrow(d), replace = TRUE), ])), data)
  expect_loop_fits(coef(lm(form, data = d[sample(120, replace = TRUE), ])), data)
  expect_loop_fits(data = data, {
    fit <- lm(
      y + rnorm(120) ~ 0 + g + m + poly(z, 2) + offset(z), d, weights = count, subset = w < 2
    )
    c(coef(summary(fit))[, 2], AIC(fit), nobs(fit))
  })
  expect_loop_fits(data = list(d = mixed_frame(60)[c("y", "x", "g", "hit")]), {
    k <- sample(60, 1)
    c(
      as.vector(predict(lm(y ~ ., d[-k, ]), d[k, ])),
      mean(predict(glm(hit ~ x + g, binomial, d[-k, ]), d, type = "response"))
    )
  })
  expect_loop_fits({
    arm <- factor(rbinom(50, 1, 0.5), 0:1, c("control", "treated"))
    coef(lm(rnorm(50) ~ arm + sample(c("u", "v"), 50, TRUE)))
  })
})

test_that("a data frame that an iteration makes has R's names, for 20 columns too", {
  expect_loop_fits({
    m <- matrix(rnorm(60 * 18), 60)
    y <- m[, 1] + rnorm(60)
    sqrt(diag(vcov(lm(y ~ ., data.frame(y, m, arm = gl(2, 30), stringsAsFactors = FALSE)))))
  })
  expect_loop_fits({
    d <- as.data.frame(matrix(rnorm(90), 30))
    coef(lm(V1 ~ ., d))
  })
  expect_loop_fits(data = list(first = lm(dist ~ speed, cars), speed = cars$speed), {
    again <- fitted(first) + sample(resid(first), replace = TRUE)
    coef(lm(again ~ speed, data.frame(again, speed))) - coef(first)
  })
})

test_that("glm() in a loop takes R's steps in each family", {
  models <- alist(
    glm(hit ~ x + g, binomial, e), glm(l ~ z, binomial(link = probit), e),
    glm(o ~ z, "binomial", e),
    glm(cbind(count, k) ~ z, binomial("cloglog"), e), glm(count ~ x, poisson(), e, weights = w),
    glm(size ~ z, Gamma, e), glm(size ~ z, inverse.gaussian, e), glm(y ~ x, data = e),
    glm(z ~ x, quasibinomial("cauchit"), e), glm(count ~ z, family, e)
  )
  data <- list(d = mixed_frame(150, 2), family = quasipoisson("sqrt"))
  for (model in models) {
    eval(bquote(expect_loop_fits(data = data, count = 2, tolerance = 1e-8, {
      e <- d[sample(150, replace = TRUE), ]
      fit <- .(model)
      c(
        coef(summary(fit))[2, ], confint.default(fit)[2, ], fit$iter, deviance(fit), AIC(fit),
        fit$null.deviance
      )
    })))
  }
})

test_that("R runs the iterations whose fits warn, or have dependent columns", {
  expect_loop_fits(count = 30, {
    x <- rnorm(8)
    coef(glm(rbinom(8, 1, plogis(2 * x)) ~ x, binomial))
  }, tolerance = 1e-6)
  expect_loop_fits(count = 30, {
    x <- rbinom(5, 1, 0.8)
    coef(lm(rnorm(5) ~ x))
  })
})

test_that("a simulation writes its fits to the rows of a matrix or a data frame", {
  for (make in alist(matrix(NA, 12, 3), data.frame(a = rep(NA, 12), b = 0, p = 0L))) {
    profile <- eval(bquote(expect_as_plain(least = 1, tolerance = 1e-10, {
      res <- .(make)
      for (i in 1:12) {
        d <- data.frame(x = rnorm(30), y = runif(30))
        res[i, ] <- c(coef(lm(y ~ x, d)), coef(summary(lm(x ~ y, d)))[2, 4])
      }
      res
    })))
    expect_lt(profile$launches, 200)
  }
  expect_as_plain(least = 1, {
    res <- data.frame(a = numeric(5), b = NA)
    for (i in 1:7) res[i, c("b", "a")] <- list(i > 2, runif(1))
    res
  })
})

test_that("what a loop's fit lacks is refused by name", {
  x <- 1:9
  family <- quasi("log", "mu")
  refused <- function(body, pattern) {
    expect_gpuvec_error(
      eval(bquote(gpu_replicate(3, .(substitute(body))))), "not_compiled", pattern
    )
  }
  refused(lm(rnorm(9) ~ x)$qr$rank, "no `qr`")
  refused(confint(glm(rpois(9, 4) ~ x, poisson)), "confint.default")
  refused(coef(lm(rnorm(9) ~ factor(rpois(9, 1)))), "levels")
  refused(coef(glm(rpois(9, 4) ~ x, family)), "its family")
})

test_that("anova() and aov() give R's tables", {
  block <- gl(3, 1, 18)
  dose <- rep(1:6, each = 3)
  columns <- function(table) {
    parts <- quote(list(t$Df, t[["Sum Sq"]], t$`Mean Sq`, t[1, "F value"], t[, 5], nrow(t)))
    bquote(with(list(t = .(table)), .(parts)))
  }
  expect_bodies(before = alist(y <- rnorm(18, dose / 4), w <- runif(18)), c(
    lapply(FUN = columns, alist(
      anova(lm(y ~ block)), anova(lm(y ~ dose * block, weights = w)), anova(lm(y ~ 0 + block + w)),
      summary(aov(y ~ block + dose))[[1]], anova(aov(y ~ block, data.frame(y, block)))
    )),
    alist(
      unlist(anova(lm(y ~ dose), lm(y ~ dose + block + w))), coef(aov(y ~ block)),
      unlist(summary(aov(y ~ block)))["Pr(>F)1"]
    )
  ))
  by_row <- function(i) anova(lm(sin(i * 1:18) ~ block))["block", "Pr(>F)"]
  expect_left_to_r(sapply(1:12, by_row), "not compiled")
  expect_left_to_r(lapply(1:12, function(i) summary(aov(sin(i * 1:18) ~ block))), "not compiled")
})
