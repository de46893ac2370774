test_that("lm() gives R's whole fit", {
  d <- mixed_frame(gaps = 4)
  expect_objects(data = list(d = d, v = d$y, u = d$z), alist(
    lm(y ~ x + z, d), lm(y ~ x * g + o + s + l, d), lm(count ~ 0 + g:z + day, d, x = TRUE, y = TRUE),
    lm(y ~ poly(z, 3) + log(w), d, weights = w, offset = z), lm(cbind(y, w) ~ x + g, d),
    lm(y ~ x + offset(z), d, subset = g != "a", na.action = na.exclude), lm(v ~ u),
    lm(y ~ g * o, d, contrasts = list(g = "contr.sum")), lm(y ~ factor(k) + I(z^2), d),
    lm(y ~ splines::bs(z, 5) + splines::ns(w, 3), d), lm(y ~ z, d, weights = hit), lm(y ~ 1, d),
    lm.fit(cbind(1, u), v), lm.wfit(cbind(a = 1, b = u), v, u), lm(y ~ ., d[c("y", "x", "g")])
  ))
})

# Beyond the rank, a decomposition holds only rounding errors.
without_noise <- function(fit) {
  kept <- seq_len(fit$qr$rank)
  fit$qr$qr[-kept, -kept] <- fit$qr$qraux[-kept] <- 0
  if (!is.null(fit$R)) fit$R[-kept, -kept] <- 0
  fit
}

test_that("dependent columns get R's pivots and NA coefficients", {
  d <- mixed_frame()
  d <- d[d$g != "a" | d$o != "2", ]
  expect_objects(data = list(d = d), tidy = without_noise, alist(
    lm(y ~ x + I(2 * x) + z, d), lm(y ~ g:o + x, d), lm(y ~ I(0 * x) + g + I(g == "a") + z, d),
    glm(hit ~ x + z + I(x - z) + g, binomial, d), lm(cbind(y, w) ~ x + I(-x), d)
  ))
})

test_that("what users ask of a fit is R's, and fetches nothing", {
  calls <- alist(
    summary(fit), predict(fit), predict(fit, d, se.fit = TRUE), residuals(fit), resid(fit, "pearson"),
    anova(fit), vcov(fit), hatvalues(fit), fitted(fit), AIC(fit), confint.default(fit), nobs(fit),
    anova(update(fit, . ~ . - z), fit), model.matrix(fit), cooks.distance(fit)
  )
  fits <- alist(
    lm(y ~ x + g + poly(w, 2) + z, d), lm(y ~ x + z, d, weights = w, na.action = na.exclude),
    glm(hit ~ x + g + z, binomial, d)
  )
  for (fit in fits) {
    with_fit <- lapply(calls, function(call) bquote({
      fit <- .(fit)
      .(call)
    }))
    expect_objects(with_fit, list(d = mixed_frame(gaps = 3)), doors = "gpu_run")
    expect_objects(with_fit[c(1, 3, 6, 8)], list(d = mixed_frame(gaps = 3)), doors = "with_gpu")
  }
})

test_that("bad input gets R's warning or error", {
  d <- mixed_frame(gaps = 3)
  d$one <- factor("only")
  must_fail(expect_objects(data = list(d = d), on_device = FALSE, alist(
    lm(y ~ I(1 / (z > 0.5)), d), lm(y ~ one, d), lm(y ~ x, d, subset = z > 2), lm(y ~ x, d, na.action = na.fail),
    lm(y ~ x, d, na.action = na.pass), lm(y ~ z^x, d), lm(y ~ z, d, weights = -w), lm(s ~ z, d),
    lm(y ~ x + I(2 * x), d, singular.ok = FALSE), lm(y ~ z[1:150], d),
    predict(lm(y ~ g, d[d$g != "a", ]), d)
  )))
  expect_objects(data = list(d = d), on_device = FALSE, alist(
    coef(lm(y ~ y + z, d)), coef(lm(y ~ 0, d)), coef(lm(y ~ log(x), d)), coef(lm(g ~ z, d)),
    predict(lm(y ~ z + I(2 * z), d), d)
  ))
})
